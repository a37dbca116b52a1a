#pragma once

#include <memory>

#include "impactlab/ui/panel.hpp"

namespace impactlab::ui {

class Document;
class Editor;
struct Display;
class Form;
class Investigation;
class Lab;
struct Markup;
struct Navigation;
class Notices;
class Plots;
class Preferences;
class Selection;
class TrialSetup;
struct Viewpoint;

// Each is defined in the file of its name, and refers to what it is given for as long as it lives.
std::unique_ptr<Panel> make_capture_panel(Lab& lab, Document& document,
                                          Investigation& investigation, Selection& selection,
                                          Viewpoint& viewpoint, Markup& markup, Plots& plots,
                                          Navigation& navigation);
std::unique_ptr<Panel> make_scene_panel(Lab& lab, Form& form, Navigation& navigation);
std::unique_ptr<Panel> make_parameters_panel(const Lab& lab, Form& form);
std::unique_ptr<Panel> make_inspect_panel(Lab& lab, Selection& selection, Viewpoint& viewpoint,
                                          Markup& markup, Plots& plots, Form& form,
                                          Notices& notices, const Investigation& investigation);
std::unique_ptr<Panel> make_time_panel(Lab& lab, const Display& display, Plots& plots, Form& form,
                                       Preferences& preferences);
std::unique_ptr<Panel> make_view_panel(const Lab& lab, Viewpoint& viewpoint, Display& display,
                                       Form& form, Preferences& preferences);
std::unique_ptr<Panel> make_compare_panel(Lab& lab, Display& display);
std::unique_ptr<Panel> make_sweep_panel(Lab& lab, Plots& plots, Notices& notices);
std::unique_ptr<Panel> make_trials_panel(Lab& lab, TrialSetup& setup, Display& display,
                                         Markup& markup, Plots& plots, Form& form,
                                         Notices& notices);
std::unique_ptr<Panel> make_tune_panel(Lab& lab, TrialSetup& setup, Markup& markup,
                                       Notices& notices);
std::unique_ptr<Panel> make_ballistics_panel(Lab& lab, Document& document, Markup& markup,
                                             Plots& plots, Form& form,
                                             const Navigation& navigation);
std::unique_ptr<Panel> make_edit_panel(const Lab& lab, Document& document, Editor& editor,
                                       Selection& selection, Form& form);
std::unique_ptr<Panel> make_advice_panel(Lab& lab, Document& document, Selection& selection,
                                         Notices& notices);
std::unique_ptr<Panel> make_replay_panel(Lab& lab, Document& document, const Selection& selection,
                                         Markup& markup, Notices& notices);
std::unique_ptr<Panel> make_record_panel(Lab& lab, Viewpoint& viewpoint, const Display& display,
                                         Markup& markup, const Plots& plots,
                                         Preferences& preferences, Notices& notices);

}  // namespace impactlab::ui
