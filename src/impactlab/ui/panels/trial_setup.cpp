#include "impactlab/ui/panels/trial_setup.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "impactlab/analysis/numeric_key.hpp"
#include "impactlab/ui/controls.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

/// What is launched comes first, and then what explodes.
std::vector<std::string> subjects_of(const scene::Scene& scene) {
  constexpr std::size_t most_subjects = 200;
  std::vector<std::string> launched;
  std::vector<std::string> charges;
  std::vector<std::string> others;
  for (const scene::Body& body : scene.bodies) {
    if (body.type != scene::BodyType::dynamic || body.split) continue;
    const bool is_thrown = std::ranges::any_of(scene.actions, [&](const scene::Action& action) {
      return action.verb == scene::Action::Verb::launch && action.body == body.name;
    });
    const std::string name = "bodies." + body.name;
    if (body.placed) {
      std::vector<std::string>& at_rest = body.explosive ? charges : others;
      (body.velocity != glm::dvec3(0) ? launched : at_rest)
          .push_back(body.repeat ? name + "/0" : name);
    }
    if (is_thrown && !(body.placed && body.repeat)) launched.push_back(name + "/0");
  }
  for (const scene::Projectile& shot : scene.projectiles)
    launched.push_back("projectiles." + shot.name);
  launched.insert(launched.end(), charges.begin(), charges.end());
  launched.insert(launched.end(), others.begin(), others.end());
  launched.resize(std::min(launched.size(), most_subjects));
  return launched;
}

bool takes_noise(const scene::Setting& setting) {
  const scene::Kind kind = setting.parameter.kind;
  return kind == scene::Kind::number || kind == scene::Kind::integer || kind == scene::Kind::vector;
}

/// One line: a button that removes it, a picker, and a short text. It clears `picked` to go.
bool draw_pair(Picker& picker, std::string& picked, std::string& typed, std::string_view name,
               std::string_view help, const std::function<std::vector<std::string>()>& list) {
  const float field = em(3.9F);
  const float gap = em(0.25F);
  const bool removed =
      icon_button(Icon::close, fmt::format("Remove {}", name), "Leave this one out");
  ImGui::SameLine(0, gap);
  const bool changed =
      picker.draw("pick", picked, {}, list, ImGui::GetContentRegionAvail().x - field - gap);
  ImGui::SameLine(0, gap);
  ImGui::SetNextItemWidth(field);
  ImGui::InputText("##typed", &typed);
  probe(name);
  tooltip(help);
  if (removed) picked.clear();
  return changed;
}

std::string usual_demand(const std::string& path) {
  try {
    return frame::Measure(path).is_flag() ? "true" : "";
  } catch (const std::invalid_argument&) {
    return "";
  }
}

}  // namespace

std::vector<std::string> measures_to_pick(const scene::Scene& scene, const std::string& subject) {
  std::vector<std::string> paths = analysis::suggested_measures(scene);
  std::ranges::stable_partition(paths, [&](const std::string& path) {
    return path.find(subject + ".") != std::string::npos;
  });
  return paths;
}

std::string pass_words(const analysis::Rate& rate) {
  return fmt::format("{:.0f}% pass ({:.0f}% to {:.0f}%)", 100 * rate.share(), 100 * rate.low(),
                     100 * rate.high());
}

void GoalList::draw(const scene::Scene& scene, const std::string& subject) {
  const auto list = [&] { return measures_to_pick(scene, subject); };
  const IdScope goals("goals");
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const IdScope scope(index);
    Row& each = rows[index];
    if (draw_pair(picker_, each.path, each.demand, fmt::format("goal {}", index + 1),
                  "What it should be: 3, true, 12:0.5 for 12 ± 0.5, or a bound such as <2", list))
      each.demand = usual_demand(each.path);
  }
  std::erase_if(rows, [](const Row& each) { return each.path.empty(); });
  if (std::string added; picker_.draw("more", added, "Add a goal", list))
    rows.push_back({added, usual_demand(added)});
}

std::vector<analysis::Goal> GoalList::goals(const scene::Scene& scene) const {
  std::vector<std::string> texts;
  texts.reserve(rows.size());
  for (const Row& each : rows) {
    if (each.demand.empty()) throw files::InputError("Type what " + each.path + " should be");
    const bool has_sign = each.demand.find_first_of("<>=") != std::string::npos;
    texts.push_back(each.path + (has_sign ? "" : "=") + each.demand);
  }
  return analysis::Goal::parse(texts, scene);
}

void TrialSetup::keep_up(const Lab& lab) {
  if (std::exchange(revision_, lab.revision()) == lab.revision()) return;
  subjects_ = subjects_of(lab.scene());
  const std::string first = subjects_.empty() ? "" : subjects_.front();
  const bool is_gone =
      std::ranges::find(subjects_, subject_) == subjects_.end() && subject_ != first;
  if (std::exchange(opening_, lab.openings()) != lab.openings() || is_gone)
    choose(lab.scene(), first);
}

void TrialSetup::choose(const scene::Scene& scene, std::string subject) {
  subject_ = std::move(subject);
  ++edition_;
  noise_.clear();
  table_ = launcher_ = charge_ = standing_ = "";
  if (subject_.empty()) return;
  const std::string name = subject_.substr(subject_.find('.') + 1);
  const std::string source = name.substr(0, name.find('/'));
  table_ = launcher_ = (subject_.starts_with("bodies.") ? "body." : "projectile.") + source;
  for (const scene::Action& action : scene.actions) {
    if (name == source || action.verb != scene::Action::Verb::launch || action.body != source)
      continue;
    if (action.velocity) launcher_ = "action." + action.name;
    break;
  }
  double speed = 0;
  for (const char* axis : {".0", ".1", ".2"})
    speed += std::abs(analysis::present_value(scene, launcher_ + ".velocity" + axis).value_or(0));
  is_launched_ = speed > 0;
  const scene::Body* body = subject_.starts_with("bodies.") ? scene.find_body(source) : nullptr;
  if (body != nullptr && body->explosive && body->explosive->charge)
    charge_ = table_ + ".explosive.charge";
  const auto bonded = std::ranges::find_if(scene.bodies, &scene::Body::is_bonded);
  if (bonded != scene.bodies.end() && (is_launched_ || !charge_.empty()))
    standing_ = "breakables." + bonded->name + ".standing";

  if (is_launched_) {
    noise_ = {{launcher_ + ".velocity", "3%"}};
  } else {
    noise_ = {charge_.empty() ? NoiseRow{table_ + ".position", "0.05"} : NoiseRow{charge_, "10%"}};
  }
}

void TrialSetup::draw_subject(const Lab& lab) {
  if (subjects_.empty())
    return paragraph("Nothing in this scene is thrown, fired or free to fall.");
  std::vector<std::string_view> names;
  names.reserve(subjects_.size());
  for (const std::string_view each : subjects_) names.push_back(each.substr(each.find('.') + 1));
  int index = static_cast<int>(std::ranges::find(subjects_, subject_) - subjects_.begin());
  if (choice("Watch", index, names, "The body or projectile whose paths are drawn"))
    choose(lab.scene(), subjects_[index]);
}

void TrialSetup::draw_noise(const scene::Scene& scene) {
  const auto list = [&] { return keys_to_pick(scene, takes_noise, table_); };
  const IdScope noise("noise");
  for (std::size_t index = 0; index < noise_.size(); ++index) {
    const IdScope scope(index);
    draw_pair(picker_, noise_[index].key, noise_[index].sigma, fmt::format("noise {}", index + 1),
              "The standard deviation: a number in the key's unit, or a share such as 5%", list);
  }
  std::erase_if(noise_, [](const NoiseRow& each) { return each.key.empty(); });
  if (std::string added; picker_.draw("more", added, "Add noise", list))
    noise_.push_back({added, "5%"});
  if (noise_.empty()) paragraph("With no noise, each trial has another seed.");
}

std::vector<analysis::Noise> TrialSetup::noises() const {
  std::vector<analysis::Noise> parsed;
  parsed.reserve(noise_.size());
  for (const NoiseRow& each : noise_)
    parsed.push_back(analysis::Noise::parse(each.key + "=" + each.sigma));
  return parsed;
}

}  // namespace impactlab::ui
