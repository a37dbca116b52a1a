#pragma once

#include <optional>
#include <string_view>

#include "impactlab/frame/frame.hpp"
#include "impactlab/frame/overlays.hpp"
#include "impactlab/render/camera.hpp"
#include "impactlab/scene/scene.hpp"

namespace impactlab::record {

/// The scene's `[camera]`. What that leaves out is chosen to frame the moving things of the first
/// frame, and where they are about to go.
render::Camera opening_camera(const scene::Scene& scene, const frame::Frame& first);

/// The size of a picture of that shape whose shorter side has so many pixels.
glm::ivec2 frame_size(scene::Video::Shape shape, int shorter_side);

/// Whether a body is a floor that stretches far beyond whatever happens on it.
bool is_ground(const frame::Body& body);

/// Where a body or a projectile is. For a body that has shattered, the middle of its pieces.
std::optional<glm::vec3> locate(const frame::Frame& frame, std::string_view name);

/// Those that the scene's panel names or, if it has no such key, the default ones.
frame::Overlays overlays_of(const scene::Scene& scene);

/// Only those of these keys.
frame::Overlays overlays_named(const scene::Texts& keys);

/// The keys of those that are on.
scene::Texts keys_of(const frame::Overlays& overlays);

}  // namespace impactlab::record
