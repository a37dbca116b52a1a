#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "impactlab/ui/actions.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/measure_plot.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/parameter_widget.hpp"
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

void draw_title(Context& context, const std::string& name) {
  if (button("All bodies and joints", "Select nothing (Esc)", Emphasis::quiet)) {
    context.later([&context] { context.selection = {}; });
  }
  const UseFont font(Font::title);
  paragraph(name, colors::text);
}

void list_joint(Context& context, const frame::Joint& joint) {
  if (list_item(joint.name, false, joint.broken ? "broken" : format_number(joint.force, "N"))) {
    context.later([&context, name = joint.name] { context.selection = {"", name}; });
  }
}

void list_body(Context& context, const frame::Body& body) {
  if (list_item(body.info->name, false, name_of(body.info->type))) {
    context.later([&context, name = body.info->name] { context.selection = {name, ""}; });
  }
  if (ImGui::IsItemHovered()) context.hovered = body.id;
}

void draw_everything(Context& context) {
  paragraph("Click a body or a joint in the view, or choose one here.");
  const frame::Frame& frame = context.frame();
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 1});
  if (std::ranges::any_of(frame.joints, [](const auto& joint) { return !joint.is_link(); })) {
    heading("Joints");
    const IdScope scope("joints");
    for (const frame::Joint& joint : frame.joints) {
      if (!joint.is_link()) list_joint(context, joint);
    }
  }
  heading("Bodies");
  std::size_t listed = 0;
  for (const frame::Body& body : frame.bodies) {
    if (body.info->splinter || listed == most_listed) continue;
    list_body(context, body);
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
  fact("Margin", format_number(info.margin * 1000, "mm"));
  if (info.swept_radius > 0) fact("Swept sphere", format_number(info.swept_radius * 1000, "mm"));
}

void draw_body(Context& context, const frame::Body& body) {
  const frame::BodyInfo& info = *body.info;
  const bool moves = info.type != frame::BodyType::fixed;
  std::string state(name_of(info.type));
  if (moves) state += body.asleep ? ", asleep" : ", awake";
  if (body.tunnelled) state += ", has tunnelled";
  if (body.embedded) state += ", embedded";
  if (!context.session().variants().empty()) {
    state += " (" + context.session().variants()[context.focus].label + ")";
  }
  paragraph(state, body.tunnelled || body.embedded ? colors::bad : colors::muted);
  draw_state(body);

  ImGui::Spacing();
  if (button("Remove", "Take it out of this run")) context.apply(sim::Remove{info.name});
  if (moves && action("Follow", "Keep the camera on it (F)", context.follow == info.name)) {
    toggle_follow(context);
  }
  if (moves && action("Plot", "Its height and speed, under the view")) {
    context.add_plot(body_plot(info.name, "speed"));
    context.add_plot(body_plot(info.name, "height"));
  }
  if (info.explosive && action("Detonate", {})) context.apply(sim::Detonate{info.name});
  if (info.breakable && action("Shatter", "With no blast")) context.apply(sim::Shatter{info.name});

  bool titled = false;
  for (const frame::Joint& joint : context.frame().joints) {
    if (joint.a != body.id && joint.b != body.id) continue;
    if (!titled) heading("Joints and links");
    titled = true;
    if (!joint.is_link()) {
      list_joint(context, joint);
      continue;
    }
    const frame::Body* other = context.frame().find(joint.a == body.id ? joint.b : joint.a);
    fact(other != nullptr ? "Stuck to " + other->info->name : "Stuck",
         fmt::format("{}, {:.0f}%", format_number(joint.force, "N"), joint.load * 100));
  }
  heading(info.source == info.name ? "Parameters" : "Parameters of " + info.source);
  draw_settings(context, "body." + info.source);
}

void draw_load(Context& context, const frame::Joint& joint, const char* quantity, double now,
               std::string_view unit) {
  PlotChoice plot = joint_plot(joint.name, quantity);
  double peak = 0;
  for (const glm::dvec2 point :
       context.series.of(context.session().track(context.focus), plot.paths.front())) {
    peak = std::fmax(peak, point.y);
  }
  plot.title = humanized(quantity);
  ImGui::Spacing();
  draw_measures(context, plot, {0, em(8.5F)});
  fact("Now, and at most", format_number(now) + ", " + format_number(peak, unit));
}

void draw_joint(Context& context, const frame::Joint& joint) {
  const frame::Body* a = context.frame().find(joint.a);
  const frame::Body* b = context.frame().find(joint.b);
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
  draw_load(context, joint, "force", joint.force, "N");
  draw_load(context, joint, "torque", joint.torque, "N m");
  if (!joint.broken) {
    context.sketch.dot(joint.frame_a.position, {{to_srgb(colors::changed), 1}, 12, true});
    context.labels.push_back({joint.frame_a.position, joint.name, to_srgb(colors::changed)});
  }
  heading("Parameters");
  draw_settings(context, "joint." + joint.name.substr(0, joint.name.find('/')));
}

class InspectPanel final : public Panel {
 public:
  Badge badge() const override {
    return {"Inspect", "The state and parameters of one body or joint", Icon::inspect};
  }

  void draw(Context& context) override {
    const Selection selection = context.selection;
    if (selection.body.empty() && selection.joint.empty()) return draw_everything(context);
    draw_title(context, selection.body.empty() ? selection.joint : selection.body);
    const std::vector<frame::Joint>& joints = context.frame().joints;
    const auto joint = std::ranges::find(joints, selection.joint, &frame::Joint::name);
    if (const frame::Body* body = context.selected_body()) {
      draw_body(context, *body);
    } else if (!selection.joint.empty() && joint != joints.end()) {
      draw_joint(context, *joint);
    } else {
      paragraph("It does not exist at this moment.");
      draw_settings(context,
                    selection.body.empty() ? "joint." + selection.joint : "body." + selection.body);
    }
  }
};

}  // namespace

std::unique_ptr<Panel> make_inspect_panel() {
  return std::make_unique<InspectPanel>();
}

}  // namespace impactlab::ui
