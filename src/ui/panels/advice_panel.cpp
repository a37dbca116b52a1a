#include "impactlab/ui/panels/panels.hpp"

namespace impactlab::ui {

std::unique_ptr<Panel> make_advice_panel() {
  return nullptr;
}

}  // namespace impactlab::ui
