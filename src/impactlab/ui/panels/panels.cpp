#include "impactlab/ui/panels/panels.hpp"

namespace impactlab::ui {

std::vector<std::unique_ptr<Panel>> make_panels() {
  std::vector<std::unique_ptr<Panel>> panels;
  for (const auto make :
       {make_scene_panel, make_parameters_panel, make_inspect_panel, make_time_panel,
        make_view_panel, make_compare_panel, make_sweep_panel, make_ballistics_panel,
        make_edit_panel, make_advice_panel, make_replay_panel, make_record_panel}) {
    panels.push_back(make());
  }
  return panels;
}

}  // namespace impactlab::ui
