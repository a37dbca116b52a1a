#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "impactlab/ui/actions.hpp"
#include "impactlab/ui/camera_control.hpp"
#include "impactlab/ui/form.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/measure_plot.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/panels/history_section.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/plots.hpp"
#include "impactlab/ui/selection.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr std::size_t most_listed = 300;

std::string_view name_of(frame::BodyType type) {
  static constexpr std::array<std::string_view, 3> names{"dynamic", "static", "kinematic"};
  return names.at(static_cast<std::size_t>(type));
}

std::string_view name_of(frame::JointType type) {
  static constexpr std::array<std::string_view, 6> names{"fixed",  "point",      "hinge",
                                                         "slider", "cone twist", "six dof"};
  return names.at(static_cast<std::size_t>(type));
}

/// In three steady columns, so that digits do not dance.
void vector_fact(std::string_view label, const glm::vec3& vector, bool any_size = false) {
  text(label, colors::muted);
  const Rect line = item_rect();
  const float right = ImGui::GetCursorScreenPos().x + ImGui::GetContentRegionAvail().x;
  for (int axis = 0; axis < 3; ++axis) {
    const float value = any_size || std::abs(vector[axis]) >= 5e-4F ? vector[axis] : 0;
    const std::string figures = any_size || std::abs(value) >= 1e4F
                                    ? fmt::format("{:.3g}", value)
                                    : fmt::format("{:.{}f}", value, std::abs(value) < 100 ? 3 : 1);
    const UseFont font(text_width(figures) > em(3.8F) ? Font::small : Font::body);
    draw_text({line.low, {right - em(4) * static_cast<float>(2 - axis), line.high.y}}, 1, figures,
              colors::text);
  }
}

bool action(std::string_view label, std::string_view help, bool lit = false) {
  same_line_if_fits(button_width(label));
  return button(label, help, lit ? Emphasis::primary : Emphasis::normal);
}

void draw_title(Lab& lab, Selection& selection, const std::string& name) {
  if (button("All bodies and joints", "Select nothing (Esc)", Emphasis::quiet)) {
    lab.later([&](session::Session&) { selection.clear(); });
  }
  const UseFont font(Font::title);
  paragraph(name, colors::text);
}

void list_joint(Lab& lab, Selection& selection, const frame::Joint& joint) {
  if (list_item(joint.name, false, joint.broken ? "broken" : format_number(joint.force, "N"))) {
    lab.later([&selection, name = joint.name](session::Session&) {
      selection.set({scene::Item::joint, name});
    });
  }
}

void list_body(Lab& lab, Selection& selection, Markup& markup, const frame::Body& body) {
  if (list_item(body.info->name, false, name_of(body.info->type))) {
    lab.later([&selection, name = body.info->name](session::Session&) {
      selection.set({scene::Item::body, name});
    });
  }
  if (ImGui::IsItemHovered()) markup.hovered = body.id;
}

void draw_everything(Lab& lab, Selection& selection, Markup& markup) {
  paragraph("Click a body or a joint in the view, or choose one here.");
  const frame::Frame& frame = lab.frame();
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 1});
  if (std::ranges::any_of(frame.joints, [](const auto& joint) { return !joint.is_link(); })) {
    heading("Joints");
    const IdScope scope("joints");
    for (const frame::Joint& joint : frame.joints) {
      if (!joint.is_link()) list_joint(lab, selection, joint);
    }
  }
  heading("Bodies");
  std::size_t listed = 0;
  for (const frame::Body& body : frame.bodies) {
    if (body.info->splinter || listed == most_listed) continue;
    list_body(lab, selection, markup, body);
    ++listed;
  }
  ImGui::PopStyleVar();
  if (listed < frame.bodies.size()) {
    paragraph(fmt::format("and {} more", frame.bodies.size() - listed));
  }
}

void draw_state(const frame::Body& body) {
  const frame::BodyInfo& info = *body.info;
  const bool dynamic = info.type == frame::BodyType::dynamic;
  if (dynamic) {
    fact("Mass", format_number(info.mass, "kg"));
    vector_fact("Inertia, kg m²", info.inertia, true);
    vector_fact("Mass centre, m", info.center_of_mass);
    tooltip("The centre of mass in use, in the shape's own frame");
  }
  vector_fact("Position, m", body.pose.position);
  if (info.type != frame::BodyType::fixed) {
    vector_fact("Velocity, m/s", body.velocity);
    vector_fact("Spin, rad/s", body.angular_velocity);
    fact("Speed", fmt::format("{:.3f} m/s", glm::length(body.velocity)));
  }
  if (dynamic) {
    fact("Kinetic energy", format_number(body.kinetic_energy, "J"));
    fact("Deepest overlap", fmt::format("{:.2f} mm", body.overlap * 1000),
         body.embedded ? colors::bad : colors::text);
  }
  const frame::History& history = body.history;
  if (dynamic && history.bounces >= 0) fact("Bounces", std::to_string(history.bounces));
  if (!std::isnan(history.first_hit_time)) {
    fact("First hit", format_number(history.first_hit_time, "s") + ", at " +
                          format_number(history.first_hit_speed, "m/s"));
  }
  if (dynamic && !std::isnan(history.rest_time))
    fact("Still since", format_number(history.rest_time, "s"));
  fact("Margin", format_number(info.margin * 1000, "mm"));
  if (info.swept_radius > 0) fact("Swept sphere", format_number(info.swept_radius * 1000, "mm"));
}

void draw_body(Lab& lab, Selection& selection, Viewpoint& viewpoint, Plots& plots, Form& form,
               Notices& notices, const frame::Body& body) {
  const frame::BodyInfo& info = *body.info;
  const bool moves = info.type != frame::BodyType::fixed;
  std::string state(name_of(info.type));
  if (moves) state += body.asleep ? ", asleep" : ", awake";
  if (body.tunnelled) state += ", has tunnelled";
  if (body.embedded) state += ", embedded";
  if (!lab.session().variants().empty()) {
    state += " (" + lab.session().variants()[lab.focus].label + ")";
  }
  paragraph(state, body.tunnelled || body.embedded ? colors::bad : colors::muted);
  draw_state(body);

  ImGui::Spacing();
  const bool is_captured = lab.session().is_capture();
  if (is_captured) ImGui::NewLine();
  if (!is_captured && button("Remove", "Take it out of this run"))
    lab.apply(sim::Remove{info.name});
  if (moves && action("Follow", "Keep the camera on it (F)", viewpoint.follow == info.name)) {
    toggle_follow(selection, viewpoint, notices);
  }
  if (moves && action("Plot", "Its height and speed, under the view")) {
    plots.add(body_plot(info.name, "speed"));
    plots.add(body_plot(info.name, "height"));
  }
  if (info.explosive && action("Detonate", {})) lab.apply(sim::Detonate{info.name});
  if (info.breakable && action("Shatter", "With no blast")) lab.apply(sim::Shatter{info.name});

  bool titled = false;
  for (const frame::Joint& joint : lab.frame().joints) {
    if (joint.a != body.id && joint.b != body.id) continue;
    if (!titled) heading("Joints and links");
    titled = true;
    if (!joint.is_link()) {
      list_joint(lab, selection, joint);
      continue;
    }
    const frame::Body* other = lab.frame().find(joint.a == body.id ? joint.b : joint.a);
    fact(other != nullptr ? "Stuck to " + other->info->name : "Stuck",
         fmt::format("{}, {:.0f}%", format_number(joint.force, "N"), joint.load * 100));
  }
  if (is_captured) return;
  heading(info.source == info.name ? "Parameters" : "Parameters of " + info.source);
  form.draw("body." + info.source);
}

void draw_load(Lab& lab, Plots& plots, const frame::Joint& joint, const char* quantity, double now,
               std::string_view unit) {
  PlotChoice plot = joint_plot(joint.name, quantity);
  double peak = 0;
  for (const glm::dvec2 point :
       plots.series.of(lab.session().track(lab.focus), plot.paths.front())) {
    peak = std::fmax(peak, point.y);
  }
  plot.title = humanized(quantity);
  ImGui::Spacing();
  draw_measures(lab, plots, plot, {0, em(8.5F)});
  fact("Now, and at most", format_number(now) + ", " + format_number(peak, unit));
}

void draw_joint(Lab& lab, Markup& markup, Plots& plots, Form& form, const frame::Joint& joint) {
  const frame::Body* a = lab.frame().find(joint.a);
  const frame::Body* b = lab.frame().find(joint.b);
  paragraph(fmt::format("{}, from {} to {}", name_of(joint.type),
                        a != nullptr ? a->info->name : "a body that is gone",
                        b != nullptr ? b->info->name : "the world"));
  if (joint.broken) text("broken", colors::bad);
  if (joint.type == frame::JointType::hinge)
    fact("Angle", fmt::format("{:.1f}°", joint.coordinate));
  if (joint.type == frame::JointType::slider)
    fact("Travel", fmt::format("{:.3f} m", joint.coordinate));
  if (joint.load > 0) {
    progress_bar(joint.load, fmt::format("{:.0f}% of its strength", joint.load * 100));
  }
  draw_load(lab, plots, joint, "force", joint.force, "N");
  draw_load(lab, plots, joint, "torque", joint.torque, "N m");
  if (!joint.broken) {
    markup.sketch.dot(joint.frame_a.position, {{to_srgb(colors::changed), 1}, 12, true});
    markup.labels.push_back({joint.frame_a.position, joint.name, to_srgb(colors::changed)});
  }
  if (lab.session().is_capture()) return;
  heading("Parameters");
  form.draw("joint." + joint.name.substr(0, joint.name.find('/')));
}

class InspectPanel final : public Panel {
 public:
  InspectPanel(Lab& lab, Selection& selection, Viewpoint& viewpoint, Markup& markup, Plots& plots,
               Form& form, Notices& notices, const Investigation& investigation)
      : lab_(lab),
        selection_(selection),
        viewpoint_(viewpoint),
        markup_(markup),
        plots_(plots),
        form_(form),
        notices_(notices),
        investigation_(investigation) {}

  Badge badge() const override {
    return {"Inspect", "The state and parameters of one body or joint", Icon::inspect};
  }

  void draw() override {
    if (selection_.body().empty() && selection_.joint().empty())
      return draw_everything(lab_, selection_, markup_);
    draw_title(lab_, selection_,
               selection_.body().empty() ? selection_.joint() : selection_.body());
    const std::vector<frame::Joint>& joints = lab_.frame().joints;
    const auto joint = std::ranges::find(joints, selection_.joint(), &frame::Joint::name);
    if (const frame::Body* body = lab_.frame().find(selection_.body())) {
      draw_body(lab_, selection_, viewpoint_, plots_, form_, notices_, *body);
    } else if (!selection_.joint().empty() && joint != joints.end()) {
      draw_joint(lab_, markup_, plots_, form_, *joint);
    } else {
      paragraph("It does not exist at this moment.");
      if (!lab_.session().is_capture())
        form_.draw(selection_.body().empty() ? "joint." + selection_.joint()
                                             : "body." + selection_.body());
    }
    if (lab_.session().is_capture()) draw_body_history(lab_, investigation_);
  }

 private:
  Lab& lab_;
  Selection& selection_;
  Viewpoint& viewpoint_;
  Markup& markup_;
  Plots& plots_;
  Form& form_;
  Notices& notices_;
  const Investigation& investigation_;
};

}  // namespace

std::unique_ptr<Panel> make_inspect_panel(Lab& lab, Selection& selection, Viewpoint& viewpoint,
                                          Markup& markup, Plots& plots, Form& form,
                                          Notices& notices, const Investigation& investigation) {
  return std::make_unique<InspectPanel>(lab, selection, viewpoint, markup, plots, form, notices,
                                        investigation);
}

}  // namespace impactlab::ui
