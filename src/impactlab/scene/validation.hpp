#pragma once

#include "impactlab/scene/fields.hpp"
#include "impactlab/scene/scene.hpp"

namespace impactlab::scene {

inline constexpr std::int64_t max_bodies = 100'000;
inline constexpr std::int64_t max_joints = 200'000;
inline constexpr std::size_t max_triangles = 5'000'000;

/// The first fault that involves more than one value, if there is one.
std::optional<Problem> find_problem(const Scene& scene);

/// A problem at `key`, unless `name` is a body of the scene or one made from it, such as `door/3`.
std::optional<Problem> find_missing_body(const Scene& scene, std::string key,
                                         std::string_view name);

/// A problem at `key`, unless `path` is a frame::Measure of things that the scene has.
std::optional<Problem> find_measure_problem(const Scene& scene, const std::string& key,
                                            const std::string& path);

/// Why this cannot name a body, joint or the like, if it cannot.
std::optional<std::string> find_bad_name(std::string_view name);

}  // namespace impactlab::scene
