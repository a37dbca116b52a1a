#pragma once

#include <functional>
#include <string>
#include <vector>

namespace impactlab::ui {

struct Notice {
  std::string text;
  bool is_error = false;
  double age = 0;  ///< Seconds.
};

/// The messages in the corner of the view.
class Notices {
 public:
  void notify(std::string text) { post({std::move(text), false}); }
  void complain(std::string text) { post({std::move(text), true}); }
  /// Runs `action` now, and turns an exception into a complaint. Returns whether it went well.
  bool attempt(const std::function<void()>& action);

  std::vector<Notice> shown;

 private:
  void post(Notice notice);
};

}  // namespace impactlab::ui
