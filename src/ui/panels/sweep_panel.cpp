#include "impactlab/ui/panels/panels.hpp"

namespace impactlab::ui {

std::unique_ptr<Panel> make_sweep_panel() {
  return nullptr;
}

}  // namespace impactlab::ui
