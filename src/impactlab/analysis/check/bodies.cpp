#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "impactlab/analysis/check/survey.hpp"
#include "impactlab/scene/placing.hpp"

namespace impactlab::analysis {
namespace {

using scene::Fix;

constexpr double largest_margin_share = 0.1;  // of a hull's least width
constexpr double smallest_safe_margin = 0.001;
constexpr double largest_offset_share = 0.05;  // of a body's diagonal
constexpr double extreme_ratio = 99.9;         // a hundredfold, give or take rounding
constexpr double modest_ratio = 20;
constexpr double highest_drop = 100;
constexpr double least_overlap = 0.002;
constexpr double largest_overlap_share = 0.05;  // of the narrower body's width
constexpr double always_an_overlap = 0.005;

void check_margin(Survey& survey, const sim::Entity& entity) {
  const double outset = survey.as_built(entity).info->outset;
  const bool is_open_surface =
      (entity.shape->kind == scene::ShapeKind::mesh && !entity.is_dynamic()) ||
      entity.shape->kind == scene::ShapeKind::heightfield;
  if (outset <= smallest_safe_margin * 1.01 || is_open_surface) return;
  const double width = least_width(entity);
  if (outset <= largest_margin_share * width) return;

  const std::string key = fmt::format("body.{}.margin", entity.info->source);
  const std::string margin =
      fmt::format("{:.1g}", std::clamp(width / 50, smallest_safe_margin, 0.005));
  survey.findings.push_back(
      {Pitfall::margin,
       {entity.name()},
       fmt::format("'{}' is a hull {} across with a margin of {}, which Bullet adds outside it. It "
                   "collides as if {} across, and floats {} above whatever it rests on.",
                   entity.name(), length_text(width), length_text(outset),
                   length_text(width + 2 * outset), length_text(outset)),
       fmt::format(
           "Set {}={}, or world.fixes.exact_surfaces=true, with which a margin moves no surface.",
           key, margin),
       {{key, margin}}});
}

void check_pivot(Survey& survey, const sim::Entity& entity) {
  if (!entity.is_dynamic()) return;
  const frame::BodyInfo& info = *survey.as_built(entity).info;
  const glm::dvec3 center = scene::mass_properties(*entity.shape).center;
  const double offset =
      glm::distance(center + survey.source(entity).center_shift, glm::dvec3(info.center_of_mass));
  const double diagonal = glm::distance(info.model->low, info.model->high);
  if (offset <= largest_offset_share * diagonal) return;

  const glm::dvec3 shown = glm::round(center * 1e4) / 1e4 + 0.0;
  survey.findings.push_back(
      {Pitfall::off_center,
       {entity.name()},
       fmt::format("The origin of '{}' is {} from its centre of mass, on a body {} from corner to "
                   "corner. Bullet takes the origin as the centre, so it will turn and topple as "
                   "if weighted there.",
                   entity.name(), length_text(offset), length_text(diagonal)),
       fmt::format("Set world.fixes.exact_mass=true. In plain Bullet, subtract [{:g}, {:g}, {:g}] "
                   "from its points{}.",
                   shown.x, shown.y, shown.z,
                   entity.shape->parts.empty() ? ", as world.fixes.center_hulls=true does"
                                               : " and its parts' positions"),
       {{"world.fixes.exact_mass", "true"}}});
}

void judge_ratio(Survey& survey, const sim::Entity& heavy, const sim::Entity& light,
                 std::string_view relation, std::string_view outcome) {
  if (!heavy.is_dynamic() || !light.is_dynamic()) return;
  const double ratio = heavy.info->mass / light.info->mass;
  if (ratio < extreme_ratio || !survey.is_new(Pitfall::mass_ratio, heavy, light)) return;
  survey.findings.push_back(
      {Pitfall::mass_ratio,
       {heavy.name(), light.name()},
       fmt::format("'{}' ({:.5g} kg) {} '{}' ({:.5g} kg), a ratio of {:.0f} to 1. Bullet's ten "
                   "solver passes cannot carry that, so {}.",
                   heavy.name(), heavy.info->mass, relation, light.name(), light.info->mass, ratio,
                   outcome),
       fmt::format("Set world.fixes.heavy_on_light=true. In plain Bullet, bring the ratio down to "
                   "{:g} with body.{}.mass={:.3g}.",
                   modest_ratio, light.info->source, heavy.info->mass / modest_ratio),
       {{"world.fixes.heavy_on_light", "true"}}});
}

void check_loads(Survey& survey) {
  const glm::dvec3& gravity = survey.scene().world.gravity;
  if (glm::length(gravity) == 0) return;
  const glm::dvec3 up = -glm::normalize(gravity);
  constexpr std::string_view sinks = "it will sink into it";
  for (const Survey::Touch& touch : survey.touches()) {
    const double lean = glm::dot(touch.normal, up);
    if (lean > 0.5) judge_ratio(survey, *touch.a, *touch.b, "rests on", sinks);
    if (lean < -0.5) judge_ratio(survey, *touch.b, *touch.a, "rests on", sinks);
  }

  float heaviest = 0;
  for (const sim::Entity* entity : survey.originals())
    heaviest = std::max(heaviest, entity->info->mass);
  for (const auto& entity : survey.world().entities()) {
    if (!entity->is_dynamic() || entity->info->mass * extreme_ratio > heaviest ||
        !survey.is_placed(*entity))
      continue;
    const glm::dvec3 center = center_of(*entity);
    const auto above = survey.cast(center, center + up * highest_drop, *entity);
    if (!above || above->entity->body->getNumConstraintRefs() > 0) continue;
    const glm::dvec3 drift = survey.velocity(*above->entity) - survey.velocity(*entity);
    if (glm::length(glm::cross(drift, up)) < 0.1)
      judge_ratio(survey, *above->entity, *entity, "will land on", sinks);
  }
}

/// The shortest move that frees a body of all overlaps, and leaves it over whatever it was over.
std::optional<glm::dvec3> way_out(const Survey& survey, const Survey::Touch& touch) {
  constexpr int most_doublings = 12;
  constexpr double tolerance = 5e-5;
  const glm::dvec3& gravity = survey.scene().world.gravity;
  const glm::dvec3 up = glm::length(gravity) > 0 ? -glm::normalize(gravity) : glm::dvec3(0, 1, 0);
  const glm::dvec3 center = center_of(*touch.a);
  // A body that is sunk in the floor may have its centre below that.
  const glm::dvec3 top = center + up * reach(*touch.a, up);
  const auto has_floor = [&](const glm::dvec3& from) {
    return survey.cast(from, from - up * highest_drop, *touch.a).has_value();
  };
  const bool needs_floor = has_floor(top) || glm::dot(touch.normal, up) < -0.5;
  const auto is_free = [&](const glm::dvec3& shift) {
    return survey.is_clear(*touch.a, shift, least_overlap / 10);
  };
  const auto is_held = [&](const glm::dvec3& shift) {
    return !needs_floor || has_floor(center + shift);
  };
  if (const glm::dvec3 straight = touch.normal * touch.depth;
      is_free(straight) && is_held(straight))
    return straight;

  std::optional<glm::dvec3> best;
  for (const glm::dvec3& way : {up, touch.normal, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}}) {
    double blocked = 0;
    double free = touch.depth;
    int doublings = 0;
    for (; doublings < most_doublings && !is_free(way * free); ++doublings)
      blocked = std::exchange(free, 2 * free);
    if (doublings == most_doublings) continue;
    while (free - blocked > tolerance) {
      const double middle = (blocked + free) / 2;
      (is_free(way * middle) ? free : blocked) = middle;
    }
    if (is_held(way * free) && (!best || free < glm::length(*best))) best = way * free;
  }
  return best;
}

Finding describe_overlap(const Survey& survey, const Survey::Touch& touch, std::size_t others) {
  const scene::Body& body = survey.source(*touch.a);
  Finding finding{Pitfall::overlap, {touch.a->name(), touch.b->name()}};
  finding.message =
      fmt::format("'{}' starts {} deep in '{}', so the first steps will push them apart.",
                  touch.a->name(), length_text(touch.depth), touch.b->name());
  if (others > 0) finding.message += fmt::format(" {} more such pairs overlap.", others);
  if (touch.a->source == touch.b->source) {
    finding.fix = fmt::format("Widen body.{}.repeat.spacing by {:.3g} m, or lessen the jitter.",
                              scene::leader_of(survey.scene(), body).name, touch.depth);
    return finding;
  }
  const std::optional<glm::dvec3> shift = way_out(survey, touch);
  if (!shift) {
    finding.fix =
        fmt::format("There is no room for it nearby: change body.{}.position.", body.name);
    return finding;
  }
  const glm::dvec3 place = scene::tidy(body.placement.position + *shift);
  finding.remedy = {{fmt::format("body.{}.position", body.name),
                     fmt::format("[{},{},{}]", place.x, place.y, place.z)}};
  finding.fix = fmt::format("Set {}={}.", finding.remedy[0].key, finding.remedy[0].value);
  return finding;
}

}  // namespace

void check_shapes(Survey& survey) {
  for (const sim::Entity* entity : survey.originals()) {
    check_margin(survey, *entity);
    check_pivot(survey, *entity);
  }
}

void check_mass_ratios(Survey& survey) {
  if (survey.has(Fix::heavy_on_light)) return;
  check_loads(survey);
  // A light body that only hangs from a heavy one carries no load: it takes a second joint.
  std::set<const sim::Entity*> touched;
  for (const Survey::Touch& touch : survey.touches()) touched.insert({touch.a, touch.b});
  std::multiset<std::string_view> joined;
  for (const scene::Joint& joint : survey.joints()) joined.insert({joint.a, joint.b});
  for (const scene::Joint& joint : survey.joints()) {
    const sim::Entity* heavy = survey.world().find(joint.a);
    const sim::Entity* light = survey.world().find(joint.b);
    if (heavy == nullptr || light == nullptr) continue;
    if (heavy->info->mass < light->info->mass) std::swap(heavy, light);
    if (joined.count(light->name()) < 2 && !touched.contains(light)) continue;
    judge_ratio(survey, *heavy, *light, "is joined to", "the joint will stretch and jitter");
  }
}

void check_overlaps(Survey& survey) {
  struct Group {
    Survey::Touch deepest;
    std::set<std::pair<frame::BodyId, frame::BodyId>> pairs;  ///< A compound touches many times.
  };
  std::map<std::pair<std::string_view, std::string_view>, Group> groups;
  for (const Survey::Touch& touch : survey.touches()) {
    if (touch.depth < least_overlap) continue;
    if (touch.depth < always_an_overlap &&
        touch.depth < largest_overlap_share * least_width(*touch.a))
      continue;
    Group& group = groups[{touch.a->info->source, touch.b->info->source}];
    group.pairs.emplace(touch.a->id, touch.b->id);
    if (touch.depth > group.deepest.depth) group.deepest = touch;
  }
  for (const auto& [names, group] : groups) {
    survey.findings.push_back(describe_overlap(survey, group.deepest, group.pairs.size() - 1));
  }
}

}  // namespace impactlab::analysis
