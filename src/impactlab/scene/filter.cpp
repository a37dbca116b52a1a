#include "impactlab/scene/filter.hpp"

#include "impactlab/scene/fields.hpp"

namespace impactlab::scene {

Filter Filter::of(const FilterBits& bits, bool dynamic) {
  const FilterBits usual = FilterBits::usual(dynamic);
  Filter filter;
  if (bits.group != usual.group) filter.group = bits.group;
  if (bits.mask != usual.mask) filter.mask = bits.mask;
  return filter;
}

FilterBits Filter::bits(bool dynamic) const {
  const FilterBits usual = FilterBits::usual(dynamic);
  return {static_cast<int>(group.value_or(usual.group)),
          static_cast<int>(mask.value_or(usual.mask))};
}

void describe(Filter& filter, bool dynamic, Fields& fields) {
  constexpr Range any_bits{-0x1p31, 0x1p32 - 1};
  const FilterBits usual = FilterBits::usual(dynamic);
  fields.add(filter.group, {.key = "group",
                            .help = "The bits of the collision groups that it is in. By default 1, "
                                    "or 2 for a static or kinematic body.",
                            .range = any_bits,
                            .slider = {0, 64},
                            .live = true,
                            .fallback = static_cast<double>(usual.group)});
  fields.add(filter.mask,
             {.key = "mask",
              .help = "The groups that it collides with, if their masks allow it too. By default "
                      "all (-1), or all but 2 (-3) for a static or kinematic body.",
              .range = any_bits,
              .slider = {-3, 64},
              .live = true,
              .fallback = static_cast<double>(usual.mask)});
}

}  // namespace impactlab::scene
