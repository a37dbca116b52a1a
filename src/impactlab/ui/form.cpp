#include "impactlab/ui/form.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "impactlab/scene/bonding.hpp"
#include "impactlab/scene/instances.hpp"
#include "impactlab/scene/key.hpp"
#include "impactlab/scene/placing.hpp"
#include "impactlab/ui/controls.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/number_field.hpp"

namespace impactlab::ui {
namespace {

using scene::Kind;
using scene::Setting;
using scene::Value;

constexpr std::string_view automatic = "auto";
/// A longer list of numbers is only counted.
constexpr std::size_t most_editable_numbers = 48;

bool is_auto(const Value& value) {
  return std::holds_alternative<std::monostate>(value);
}

std::string_view last_part(std::string_view key) {
  return key.substr(key.rfind('.') + 1);
}

/// The value as `--set` takes it, with a choice as a bare word.
std::string written(const Setting& setting, const Value& value) {
  if (is_auto(value)) return std::string(automatic);
  if (setting.parameter.kind == Kind::choice) return std::get<std::string>(value);
  return scene::to_toml(setting.parameter, value);
}

/// The size of a list that is too long to edit as text; otherwise empty.
std::string count_if_long(const Setting& setting) {
  const auto* numbers = std::get_if<scene::Numbers>(&setting.value);
  if (numbers != nullptr && numbers->size() > most_editable_numbers)
    return fmt::format("{} rows", numbers->size() / setting.parameter.width);
  const auto* grid = std::get_if<scene::Grid>(&setting.value);
  if (grid == nullptr || grid->empty() ||
      grid->size() * grid->front().size() <= most_editable_numbers)
    return {};
  return fmt::format("{} rows of {}", grid->size(), grid->front().size());
}

/// One row.
class SettingRow {
 public:
  SettingRow(Lab& lab, Navigation& navigation, const Setting& setting, std::string_view label)
      : lab_(lab),
        navigation_(navigation),
        setting_(setting),
        parameter_(setting.parameter),
        label_(label.empty() ? humanized(last_part(setting.key)) : std::string(label)),
        original_(lab.file_value(setting.key)),
        differs_(original_ != nullptr && *original_ != setting.value) {}

  void draw() {
    const IdScope scope(setting_.key);
    if (lab_.session().is_compared(setting_.key)) {
      row_label(label_, parameter_.help, colors::muted);
      if (button("compared", "The comparison sets this", Emphasis::quiet))
        navigation_.page = "Compare";
      return;
    }
    ImGui::BeginGroup();
    draw_control();
    ImGui::EndGroup();
    if (ImGui::IsItemHovered()) {
      tooltip(help());
      if (ImGui::IsMouseReleased(ImGuiMouseButton_Right)) ImGui::OpenPopup("menu");
    }
    ImGui::SetCursorScreenPos({item_rect().high.x, control_top_});
    draw_reset(item_rect().high.y);
    draw_menu();
  }

 private:
  static float gutter() { return em(1.35F); }

  float start_row(float control = 0) {
    const float width =
        row_label(label_, {}, differs_ ? colors::changed : colors::muted, gutter(), control);
    control_top_ = ImGui::GetCursorScreenPos().y;
    return width;
  }

  void change(const Value& value, bool continues = false) {
    const std::vector<std::string_view> parts = scene::split_key(setting_.key);
    if (parts.size() == 3 && parts[0] == "body" && parts[2] == "scale" && !is_auto(value)) {
      // Scaled about its origin, a mesh may end up far out of sight.
      const auto& scale = std::get<scene::Numbers>(value);
      return lab_.later([body = scene::Item{.name = std::string(parts[1])},
                         to = glm::dvec3(scale[0], scale[1], scale[2])](session::Session& session) {
        session.replace_scene(scene::with_mesh_scale(session.edited_scene(), body, to),
                              "scaling " + body.name);
      });
    }
    lab_.set(setting_.key, scene::to_toml(parameter_, value), continues);
  }

  bool restarts() const {
    return lab_.session().effect_of(setting_.key) == session::Edit::Effect::restart;
  }

  std::string help() const {
    std::string words = fmt::format("{}\n\n{}", parameter_.help, setting_.key);
    if (!parameter_.unit.empty()) words += fmt::format(", in {}", parameter_.unit);
    if (restarts()) words += "\nChanging it restarts the run.";
    return words;
  }

  void draw_control() {
    switch (parameter_.kind) {
      case Kind::flag:
        return draw_flag();
      case Kind::integer:
      case Kind::number:
        return draw_number();
      case Kind::choice:
        return draw_choice();
      case Kind::vector:
        return draw_vector();
      default:
        if (setting_.key.ends_with(".breakable.anchors")) return draw_anchors();
        if (parameter_.names_projectile) return draw_projectile_name();
        return parameter_.names_body ? draw_body_name() : draw_words();
    }
  }

  void draw_flag() {
    const bool unset = is_auto(setting_.value);
    const bool on = unset ? parameter_.fallback != 0 : std::get<bool>(setting_.value);
    start_row(switch_width() + (unset ? em(2.4F) : 0));
    if (unset) {
      ImGui::Dummy({em(2.4F), ImGui::GetFrameHeight()});
      const UseFont font(Font::small);
      draw_text(item_rect(), 0.4F, automatic, colors::faint);
      ImGui::SameLine(0, 0);
    }
    if (switch_control(setting_.key, on, unset)) change(!on);
  }

  NumberField field(float width) const {
    const scene::Range& slider =
        parameter_.slider.high > parameter_.slider.low ? parameter_.slider : parameter_.range;
    return {{slider.low, slider.high, parameter_.unit, parameter_.logarithmic, parameter_.whole},
            parameter_.range.low,
            parameter_.range.high,
            {},
            width};
  }

  /// A change that restarts the run waits for the end of the drag.
  void commit(const NumberEdit& edit, const Value& value) {
    if (edit.cleared && parameter_.optional) return change({});
    if (!edit.changed && !edit.finished) return;
    if (restarts() ? edit.finished : edit.changed) change(value, edit.continues);
  }

  void draw_number() {
    NumberField number = field(start_row());
    const bool unset = is_auto(setting_.value);
    if (unset) {
      number.placeholder = parameter_.unset.empty() ? automatic : parameter_.unset;
      // Where another key may stand in for this one, what it amounts to depends on that.
      if (parameter_.fallback != 0 && parameter_.replaces.empty() && parameter_.unset.empty()) {
        number.placeholder += ": " + format_number(parameter_.fallback, parameter_.unit);
      }
    }
    const NumberEdit edit = number_field(
        setting_.key, unset ? parameter_.fallback : std::get<double>(setting_.value), number);
    commit(edit, edit.value);
  }

  void draw_vector() {
    const bool unset = is_auto(setting_.value);
    if (unset && parameter_.fallback == 0) {
      if (button(automatic, {}, Emphasis::normal, start_row())) {
        scene::Numbers start(parameter_.width,
                             std::clamp(0.0, parameter_.range.low, parameter_.range.high));
        if (parameter_.width == 4) start.back() = 1;  // a quaternion
        change(start);
      }
      return;
    }
    const float gap = em(0.2F);
    const auto count = static_cast<float>(parameter_.width);
    const float whole = ImGui::GetContentRegionAvail().x - gutter();
    text(parameter_.unit.empty() ? label_ : fmt::format("{} ({})", label_, parameter_.unit),
         differs_ ? colors::changed : colors::muted);
    control_top_ = ImGui::GetCursorScreenPos().y;
    NumberField number = field((whole - gap * (count - 1)) / count);
    number.slider.unit = {};
    for (int i = 0; i < parameter_.width; ++i) {
      if (i > 0) ImGui::SameLine(0, gap);
      scene::Numbers numbers = unset ? scene::Numbers(parameter_.width, parameter_.fallback)
                                     : std::get<scene::Numbers>(setting_.value);
      const NumberEdit edit =
          number_field(fmt::format("{}.{}", setting_.key, i), numbers[i], number);
      numbers[i] = edit.value;
      commit(edit, numbers);
    }
  }

  void draw_choice() {
    std::vector<std::string_view> options(parameter_.choices.begin(), parameter_.choices.end());
    if (parameter_.optional) options.insert(options.begin(), automatic);
    const std::string shown = written(setting_, setting_.value);
    const std::optional<std::size_t> chosen = combo(setting_.key, shown, options, start_row());
    if (!chosen || options[*chosen] == shown) return;
    std::vector<scene::Override> changes{{setting_.key, std::string(options[*chosen])}};
    if (setting_.key.ends_with(".breakable.substance")) add_standing(changes);
    lab_.later([changes](session::Session& session) { session.set(changes); });
  }

  /// The body that the setting belongs to; null if it is that of several.
  const scene::Body* owner() const {
    return lab_.scene().find_body(scene::split_key(setting_.key).at(1));
  }

  /// A static body that gets a substance must become dynamic. Anchors keep it where it stood.
  void add_standing(std::vector<scene::Override>& changes) const {
    const scene::Body* body = owner();
    if (body == nullptr || body->type != frame::BodyType::fixed) return;
    scene::Texts anchors = scene::bodies_touching(lab_.scene(), *body);
    std::erase_if(anchors, [&](const std::string& name) {
      const scene::Body& other = *lab_.scene().find_body(name);
      return other.type != frame::BodyType::fixed && !other.is_bonded();
    });
    changes.push_back({"body." + body->name + ".type", "dynamic"});
    changes.push_back({"body." + body->name + ".breakable.anchors",
                       scene::to_toml({.kind = Kind::texts}, anchors)});
  }

  /// A choice among the bodies that it touches adds that one, or takes it out.
  void draw_anchors() {
    scene::Texts anchors = std::get<scene::Texts>(setting_.value);
    const scene::Body* body = owner();
    if (body == nullptr) return draw_words();
    scene::Texts names = anchors;
    if (is_combo_open(setting_.key)) {
      for (std::string& name : scene::bodies_touching(lab_.scene(), *body)) {
        if (std::ranges::count(anchors, name) == 0) names.push_back(std::move(name));
      }
    }
    scene::Texts labels = names;
    for (std::size_t i = 0; i < labels.size(); ++i)
      labels[i].insert(0, i < anchors.size() ? "Let go of " : "Anchor to ");
    if (labels.empty()) labels = {"It touches nothing"};
    const std::vector<std::string_view> options(labels.begin(), labels.end());
    const std::string shown =
        anchors.empty() ? "(none)" : fmt::format("{}", fmt::join(anchors, ", "));
    const auto chosen = combo(setting_.key, shown, options, start_row());
    if (!chosen || names.empty()) return;
    if (std::erase(anchors, names[*chosen]) == 0) anchors.push_back(names[*chosen]);
    change(anchors);
  }

  void draw_body_name() {
    constexpr std::int64_t most_copies = 40;
    const auto& now = std::get<std::string>(setting_.value);
    const std::string_view nothing = last_part(setting_.key) == "b" ? "(the world)" : "(none)";
    std::vector<std::string> names{std::string(nothing)};
    for (const scene::Body& body : lab_.scene().bodies) {
      names.push_back(body.name);
      const std::int64_t copies = body.repeat ? scene::copy_count(lab_.scene(), body) : 0;
      for (std::int64_t copy = 0; copy < std::min(copies, most_copies); ++copy)
        names.push_back(fmt::format("{}/{}", body.name, copy));
    }
    const std::vector<std::string_view> options(names.begin(), names.end());
    const auto chosen = combo(setting_.key, now.empty() ? nothing : now, options, start_row());
    if (chosen) change(*chosen == 0 ? std::string() : names[*chosen]);
  }

  void draw_projectile_name() {
    std::vector<std::string_view> names(lab_.scene().projectiles.size());
    std::ranges::transform(lab_.scene().projectiles, names.begin(), &scene::Projectile::name);
    const auto& now = std::get<std::string>(setting_.value);
    if (const auto chosen = combo(setting_.key, now, names, start_row()))
      change(std::string(names[*chosen]));
  }

  void draw_words() {
    const float width = start_row();
    if (const std::string count = count_if_long(setting_); !count.empty()) {
      ImGui::Dummy({width, ImGui::GetFrameHeight()});
      draw_text(item_rect(), 0.5F, count, colors::muted);
      return;
    }
    const bool plain = parameter_.kind == Kind::text && !is_auto(setting_.value);
    const std::string shown =
        plain ? std::get<std::string>(setting_.value) : written(setting_, setting_.value);
    const std::optional<std::string> typed = settled_text(setting_.key, shown, width);
    if (!typed || *typed == shown) return;
    const bool is_text =
        parameter_.kind == Kind::text && !(parameter_.optional && *typed == automatic);
    lab_.set(setting_.key, is_text ? scene::toml_string(*typed) : *typed);
  }

  /// `bottom` is that of the whole row, which a wrapped label may have made taller.
  void draw_reset(float bottom) {
    const float height = ImGui::GetFrameHeight();
    const bool pressed =
        hot_area("reset " + setting_.key, {gutter(), std::max(height, bottom - control_top_)});
    const Color idle = differs_ ? colors::changed : colors::raised;
    draw_icon(Icon::reset, item_rect().low + glm::vec2(gutter() * 0.62F, height / 2), em(0.8F),
              differs_ && ImGui::IsItemHovered() ? colors::text : idle);
    if (original_ == nullptr || !ImGui::IsItemHovered()) return;
    tooltip(differs_ ? "Reset to the file's " + fitted(written(setting_, *original_), em(40))
                     : "As in the file");
    if (pressed && differs_) change(*original_);
  }

  /// Values that are worth seeing side by side; fewer than two if there are none.
  std::vector<Value> values_to_compare() const {
    std::vector<Value> values;
    if (parameter_.kind == Kind::flag) return {false, true};
    if (differs_ && parameter_.kind != Kind::rows && parameter_.kind != Kind::grid)
      return {*original_, setting_.value};
    for (const std::string_view option : parameter_.choices) {
      if (values.size() < analysis::most_variants) values.emplace_back(std::string(option));
    }
    if (parameter_.kind != Kind::number && parameter_.kind != Kind::integer) return values;
    const double now =
        is_auto(setting_.value) ? parameter_.fallback : std::get<double>(setting_.value);
    const double step = std::min(field(0).slider.high, 10.0) / 2;
    for (const double wanted : {now / 2, now, now != 0 ? now * 2 : step}) {
      const Value value = std::clamp(parameter_.whole ? std::round(wanted) : wanted,
                                     parameter_.range.low, parameter_.range.high);
      if (values.empty() || values.back() != value) values.push_back(value);
    }
    return values;
  }

  void compare(const std::vector<Value>& values) {
    std::string list;
    for (const Value& value : values) list += (list.empty() ? "" : ",") + written(setting_, value);
    lab_.later(
        [&navigation = navigation_, list = setting_.key + "=" + list](session::Session& session) {
          session.compare(analysis::parse_variants(list));
          navigation.page = "Compare";
        });
  }

  void draw_menu() {
    if (!ImGui::IsPopupOpen("menu")) return;
    ImGui::SetNextWindowSize({em(14), 0});
    if (!ImGui::BeginPopup("menu")) return;
    const auto item = [](std::string_view label) {
      const bool chosen = list_item(label);
      if (chosen || escape_pressed()) ImGui::CloseCurrentPopup();
      return chosen;
    };
    if (const std::vector<Value> values = values_to_compare(); values.size() > 1) {
      if (item("Compare values")) compare(values);
    }
    if (parameter_.optional && !is_auto(setting_.value) && item("Leave it automatic")) change({});
    if (item("Copy as KEY=VALUE")) {
      ImGui::SetClipboardText((setting_.key + "=" + written(setting_, setting_.value)).c_str());
    }
    ImGui::EndPopup();
  }

  Lab& lab_;
  Navigation& navigation_;
  const Setting& setting_;
  const scene::Parameter& parameter_;
  std::string label_;
  const Value* original_;  ///< Null if the file has no such key.
  bool differs_;
  float control_top_ = 0;
};

}  // namespace

std::string humanized(std::string_view key) {
  std::string words(key);
  std::ranges::replace(words, '_', ' ');
  if (!words.empty()) {
    words[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(words[0])));
  }
  if (words.starts_with("Ccd ")) words.replace(0, 3, "CCD");
  if (words.ends_with(" hz")) words.replace(words.size() - 2, 2, "rate");
  return words;
}

void Form::draw(const Setting& setting, std::string_view label) {
  SettingRow(lab_, navigation_, setting, label).draw();
}

void Form::draw(std::string_view key, std::string_view label) {
  const std::vector<Setting>& settings = lab_.settings(key);
  std::string_view table = key;
  std::string_view last_key;
  for (const Setting& setting : settings) {
    if (!setting.parameter.used) continue;
    const std::string_view full = setting.key;
    const std::string_view parent =
        full.size() > key.size() ? full.substr(0, full.rfind('.')) : key;
    // The keys of a table within the table are set in, below its switch or else its name.
    const bool nested = parent.size() > key.size();
    if (nested && parent != table && parent != last_key) {
      paragraph(humanized(parent.substr(key.size() + 1)), colors::text);
    }
    if (nested) ImGui::Indent(em(0.6F));
    draw(setting, &setting == settings.data() ? label : "");
    if (nested) ImGui::Unindent(em(0.6F));
    table = parent;
    last_key = full;
  }
}

}  // namespace impactlab::ui
