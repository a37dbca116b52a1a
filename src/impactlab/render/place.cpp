#include "impactlab/render/place.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "impactlab/render/embedded.hpp"
#include "impactlab/render/palette.hpp"
#include "impactlab/render/solids.hpp"

namespace impactlab::render {
namespace {

using PlaceName = frame::Scenery::Place;

/// In the order of frame::Scenery::Place.
constexpr auto place_files =
    std::to_array<std::string_view>({"", "country", "yard", "square", "range", "airfield"});
constexpr auto prop_files = std::to_array<std::string_view>({"buildings", "things", "nature"});
constexpr auto solid_shapes =
    std::to_array<std::string_view>({"box", "roof", "cylinder", "blob", "pane", "patch"});

constexpr float room_in_yard = 7.5F;  // m, from the Y axis
constexpr float room_in_country = 40;
/// Parts whose middle side looks smaller than this from the origin are left out, in radians.
constexpr std::array smallest_part{0.02F, 0.0012F};

/// A number stands for all three.
glm::vec3 vector_at(const toml::table& table, std::string_view key, const glm::vec3& otherwise) {
  if (const auto number = table[key].value<float>()) return glm::vec3(*number);
  if (!table.contains(key)) return otherwise;
  return {table[key][0].value<float>().value(), table[key][1].value<float>().value(),
          table[key][2].value<float>().value()};
}

/// What a part takes over from the prop that holds it.
struct Inherited {
  frame::Pose pose;
  float scale = 1;
  glm::vec3 color{0.6F};
  float tone = 1;
  std::string_view finish = "paint";
};

class Builder {
 public:
  explicit Builder(bool detail) : detail_(detail) {
    props_.reserve(prop_files.size());
    for (const std::string_view name : prop_files)
      props_.push_back(toml::parse(asset_file(fmt::format("props/{}.toml", name))));
  }

  Place build(const toml::table& file, float floor_level) && {
    place_.skyline = file["skyline"].value_or(0.0F);
    add_parts(*file["parts"].as_array(), {.pose = {{0, floor_level, 0}}}, true);
    std::erase_if(place_.props, [](const Prop& prop) { return prop.bounds == Bounds{}; });
    std::ranges::stable_sort(place_.lamps, {},
                             [](const frame::Lamp& lamp) { return glm::length(lamp.position); });
    return std::move(place_);
  }

 private:
  const toml::array& prop_named(std::string_view name) const {
    for (const toml::table& file : props_) {
      if (const toml::array* parts = file[name].as_array()) return *parts;
    }
    throw std::logic_error(fmt::format("no prop is named {}", name));
  }

  /// Each copy of a `separate` part is a Prop of its own.
  void add_parts(const toml::array& parts, const Inherited& outer, bool separate) {
    for (const toml::node& node : parts) {
      const toml::table& part = *node.as_table();
      const glm::ivec3 count = part["count"].is_array()
                                   ? glm::ivec3(vector_at(part, "count", {}))
                                   : glm::ivec3(part["count"].value_or(1), 1, 1);
      for (int i = 0; i < count.x * count.y * count.z; ++i) {
        const glm::ivec3 cell{i % count.x, i / count.x % count.y, i / (count.x * count.y)};
        const Inherited setting = place_copy(
            part, glm::vec3(cell) - glm::vec3(count - 1) * glm::vec3(0.5F, 0, 0.5F), outer);
        const bool is_group = part.contains("group");
        if (separate && !is_group) place_.props.emplace_back();
        if (const auto name = part[is_group ? "group" : "prop"].value<std::string_view>()) {
          add_parts(prop_named(*name), setting, separate && is_group);
        } else if (part.contains("lamp")) {
          add_lamp(part, setting);
        } else {
          add_solid(part, setting);
        }
      }
    }
  }

  Inherited place_copy(const toml::table& part, const glm::vec3& cell, const Inherited& outer) {
    glm::vec3 at =
        vector_at(part, "at", glm::vec3(0)) + cell * vector_at(part, "step", glm::vec3(0));
    at += glm::vec3(random_.in_cube()) * vector_at(part, "scatter", glm::vec3(0));
    if (const auto ring = part["ring"]) {
      const double angle =
          glm::radians(random_.uniform(ring[2].value_or(0.0), ring[3].value_or(360.0)));
      at += glm::dvec3(std::sin(angle), 0, std::cos(angle)) *
            random_.uniform(ring[0].value_or(0.0), ring[1].value_or(0.0));
    }
    glm::vec3 turn = vector_at(part, "turn", glm::vec3(0));
    if (!part["turn"].is_array()) turn *= glm::vec3(0, 1, 0);
    const float vary = part["vary"].value_or(0.0F);
    const glm::vec3 chance = random_.in_cube();
    if (vary > 0) turn.y += 180 * chance.x;
    return {.pose = {outer.pose.to_world(at * outer.scale),
                     outer.pose.orientation * glm::quat(glm::radians(turn))},
            .scale = outer.scale * part["scale"].value_or(1.0F) * (1 + vary * chance.y),
            .color = vector_at(part, "color", outer.color),
            .tone = outer.tone * (1 + vary * chance.z),
            .finish = part["finish"].value_or(outer.finish)};
  }

  void add_lamp(const toml::table& part, const Inherited& setting) {
    place_.lamps.push_back({.position = setting.pose.position,
                            .color = setting.color,
                            .strength = part["lamp"].value_or(0.0),
                            .direction = setting.pose.orientation * glm::vec3(0, -1, 0),
                            .cone = part["cone"].value_or(170.0)});
  }

  void add_solid(const toml::table& part, const Inherited& setting) {
    const auto* shape = std::ranges::find_if(
        solid_shapes, [&](std::string_view key) { return part.contains(key); });
    // Each finish costs a software driver a quarter of a second to compile.
    const bool simplified = !detail_ && (setting.finish == "wood" || setting.finish == "paint");
    const auto* finish = std::ranges::find(finishes, simplified ? "plaster" : setting.finish);
    if (shape == solid_shapes.end() || finish == finishes.end())
      throw std::logic_error(fmt::format("line {}: no shape or finish", part.source().begin.line));
    const glm::vec3 size = vector_at(part, *shape, {}) * setting.scale;
    geometry::Random own(random_.next());

    const float distance = std::max(glm::length(setting.pose.position), 5.0F);
    const float middle = std::clamp(size.x, std::min(size.y, size.z), std::max(size.y, size.z));
    const float longest = std::max({size.x, size.y, size.z});
    // A long, thin part shows for longer than a small one.
    const float apparent = std::sqrt(middle * std::min(longest, 6 * middle)) / distance;
    if (setting.finish != "bulb" && apparent < smallest_part.at(detail_ ? 1 : 0)) return;
    const int sides =
        2 * std::clamp(static_cast<int>(std::sqrt(middle / distance) * (detail_ ? 22 : 12)), 3,
                       detail_ ? 8 : 5);
    const DrawnMesh mesh = solid_mesh(*shape, size, part["taper"].value_or(1.0F), sides, own);

    Prop& prop = place_.props.back();
    const auto first = static_cast<std::uint32_t>(place_.vertices.size());
    const auto chance = static_cast<float>(own.uniform());
    const float layer = part["layer"].value_or(0.0F);
    const float pattern_size = part["pattern_size"].value_or(*shape == "patch" ? longest : 1.0F);
    for (const DrawnVertex& vertex : mesh.vertices) {
      place_.vertices.push_back({setting.pose.to_world(vertex.position), layer,
                                 setting.pose.orientation * vertex.normal, chance, vertex.position,
                                 pattern_size, vertex.normal,
                                 to_linear(setting.color) * setting.tone});
      prop.bounds.add(place_.vertices.back().position);
    }
    std::vector<std::uint32_t>& indices = prop.indices.at(finish - finishes.begin());
    for (const std::uint32_t index : mesh.indices) indices.push_back(first + index);
  }

  bool detail_;
  std::vector<toml::table> props_;
  geometry::Random random_{1};
  Place place_;
};

}  // namespace

Place build_place(PlaceName place, float floor_level, bool detail) {
  if (place == PlaceName::none) return {};
  const std::string_view name = place_files.at(static_cast<std::size_t>(place));
  return Builder(detail).build(toml::parse(asset_file(fmt::format("places/{}.toml", name))),
                               floor_level);
}

PlaceName place_for(const frame::Scenery& scenery, const Site& site) {
  if (scenery.preset == frame::Scenery::Preset::plain) return PlaceName::none;
  if (scenery.place) return *scenery.place;
  if (!site.floor_level || site.extent > room_in_country) return PlaceName::none;
  return site.bare_floor && site.extent <= room_in_yard ? PlaceName::yard : PlaceName::country;
}

}  // namespace impactlab::render
