#pragma once

#include <memory>
#include <vector>

#include "impactlab/ui/panel.hpp"

namespace impactlab::ui {

// Each is defined in the file of its name.
std::unique_ptr<Panel> make_scene_panel();
std::unique_ptr<Panel> make_parameters_panel();
std::unique_ptr<Panel> make_inspect_panel();
std::unique_ptr<Panel> make_time_panel();
std::unique_ptr<Panel> make_view_panel();
std::unique_ptr<Panel> make_compare_panel();
std::unique_ptr<Panel> make_sweep_panel();
std::unique_ptr<Panel> make_ballistics_panel();
std::unique_ptr<Panel> make_edit_panel();
std::unique_ptr<Panel> make_advice_panel();
std::unique_ptr<Panel> make_replay_panel();
std::unique_ptr<Panel> make_record_panel();

/// In the order of the side bar.
std::vector<std::unique_ptr<Panel>> make_panels();

}  // namespace impactlab::ui
