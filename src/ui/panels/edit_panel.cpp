#include "impactlab/ui/panels/panels.hpp"

namespace impactlab::ui {

std::unique_ptr<Panel> make_edit_panel() {
  return nullptr;
}

}  // namespace impactlab::ui
