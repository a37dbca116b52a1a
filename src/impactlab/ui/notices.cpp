#include "impactlab/ui/notices.hpp"

#include <exception>

namespace impactlab::ui {

void Notices::post(Notice notice) {
  constexpr std::size_t most_notices = 4;
  std::erase_if(shown, [&](const Notice& old) { return old.text == notice.text; });
  if (shown.size() == most_notices) shown.erase(shown.begin());
  shown.push_back(std::move(notice));
}

bool Notices::attempt(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    complain(error.what());
    return false;
  }
}

}  // namespace impactlab::ui
