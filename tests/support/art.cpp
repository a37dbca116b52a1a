#include "support/art.hpp"

#include <fmt/core.h>

namespace impactlab::test {

std::string obj_box(const std::string& name, const std::array<double, 3>& low,
                    const std::array<double, 3>& high) {
  std::string text = "o " + name + "\n";
  for (int corner = 0; corner < 8; ++corner) {
    text += fmt::format("v {0} {1} {2}\nvt {0} {1}\n", (corner % 2 == 0 ? low : high)[0],
                        (corner / 2 % 2 == 0 ? low : high)[1], (corner < 4 ? low : high)[2]);
  }
  constexpr std::array<std::array<int, 4>, 6> faces{
      {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}}};
  for (const auto& face : faces) {
    text += "f";
    for (const int corner : face) text += fmt::format(" {0}/{0}", corner - 8);
    text += "\n";
  }
  return text;
}

std::string two_pixels() {
  return {"\0\0\2\0\0\0\0\0\0\0\0\0\2\0\1\0\x18\0\0\0\xff\xff\0\0", 24};
}

}  // namespace impactlab::test
