
#include <algorithm>
#include <map>

#include "impactlab/ui/form.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/panels/panels.hpp"
#include "impactlab/ui/scene_browser.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr std::size_t most_matches = 80;
constexpr std::string_view switches_key = "world.fixes";

/// The table that a key is listed under: `world.fixes`, `body.ball`, `camera`, or empty at the top.
std::string_view table_of(std::string_view key) {
  if (key.starts_with(switches_key)) return switches_key;
  const std::size_t first = key.find('.');
  if (first == std::string_view::npos) return {};
  const std::string_view kind = key.substr(0, first);
  const std::size_t second = key.find('.', first + 1);
  const bool named = second != std::string_view::npos && kind != "world" && kind != "camera";
  return named ? key.substr(0, second) : kind;
}

std::string title_for(std::string_view table) {
  if (table.empty()) return "Run";
  if (table == switches_key) return "Switches of the profile";
  const std::size_t dot = table.find('.');
  if (dot == std::string_view::npos) return humanized(table);
  return humanized(table.substr(0, dot)) + " " + std::string(table.substr(dot + 1));
}

class ParametersPanel final : public Panel {
 public:
  ParametersPanel(const Lab& lab, Form& form) : lab_(lab), form_(form) {}

  Badge badge() const override {
    return {"Parameters", "Every parameter and switch of the scene", Icon::sliders};
  }

  void draw() override {
    if (revision_ != lab_.revision()) index();
    ImGui::SetNextItemWidth(-1);
    ImGui::InputTextWithHint("##search", "Search, as in: ball friction", &filter_);
    probe("Search");
    toggle("Only what differs from the file", only_changed_);
    if (filter_.empty() && !only_changed_) {
      for (const Table& table : tables_) draw_table(table);
    } else {
      draw_matches();
    }
  }

 private:
  struct Table {
    std::string key;
    std::vector<std::size_t> settings;  ///< Places in the list of all.
    bool changed = false;
  };

  void index() {
    revision_ = lab_.revision();
    const std::vector<scene::Setting>& all = lab_.settings("");
    std::map<std::string, scene::Value> in_file;
    for (scene::Setting& setting : scene::settings(lab_.session().file_scene(), "")) {
      in_file.emplace(std::move(setting.key), std::move(setting.value));
    }
    tables_.clear();
    changed_.assign(all.size(), false);
    std::map<std::string_view, std::size_t> places;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (!all[i].parameter.used || all[i].key == "format") continue;
      const std::string_view key = table_of(all[i].key);
      const auto [place, is_new] = places.emplace(key, tables_.size());
      if (is_new) tables_.push_back({std::string(key), {}});
      const auto original = in_file.find(all[i].key);
      changed_[i] = original == in_file.end() || original->second != all[i].value;
      tables_[place->second].settings.push_back(i);
      tables_[place->second].changed |= changed_[i];
    }
    // The physics first.
    std::ranges::stable_partition(tables_, [&](const Table& table) {
      return lab_.session().effect_of(table.key) != session::Edit::Effect::presentation;
    });
  }

  void draw_table(const Table& table) {
    const IdScope scope(table.key);
    if (!section(title_for(table.key), table.key == "world", table.changed)) return;
    if (table.key.empty() || table.key == "world") {
      for (const std::size_t i : table.settings) form_.draw(lab_.settings("")[i]);
    } else {
      form_.draw(table.key);
    }
    ImGui::Spacing();
  }

  void draw_matches() const {
    const std::vector<scene::Setting>& all = lab_.settings("");
    std::size_t shown = 0;
    for (const Table& table : tables_) {
      bool titled = false;
      for (const std::size_t i : table.settings) {
        if ((only_changed_ && !changed_[i]) || !matches(all[i].key, filter_)) continue;
        if (++shown > most_matches) return paragraph("There are more. Narrow the search.");
        if (!titled) heading(title_for(table.key));
        titled = true;
        const bool is_table = all[i].key == table.key;
        std::string label =
            all[i].key.substr(table.key.empty() || is_table ? 0 : table.key.size() + 1);
        std::ranges::replace(label, '.', ' ');
        form_.draw(all[i], humanized(label));
      }
    }
    if (shown == 0) paragraph("Nothing matches.");
  }

  const Lab& lab_;
  Form& form_;
  std::uint64_t revision_ = 0;
  std::vector<Table> tables_;
  std::vector<bool> changed_;
  std::string filter_;
  bool only_changed_ = false;
};

}  // namespace

std::unique_ptr<Panel> make_parameters_panel(const Lab& lab, Form& form) {
  return std::make_unique<ParametersPanel>(lab, form);
}

}  // namespace impactlab::ui
