#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace impactlab::frame {

struct Overlays {
  bool shapes = false;
  bool boxes = false;
  bool contacts = false;
  bool centers = false;
  bool velocities = false;
  bool swept_spheres = false;
  bool sleep = false;
  bool trails = true;
  bool joints = true;
  bool links = true;
  bool stress = false;
  bool regions = true;

  bool operator==(const Overlays&) const = default;
};

/// Declares an overlay for check boxes, settings files and the command line.
struct OverlaySwitch {
  std::string_view key;
  std::string_view label;
  std::string_view help;
  bool Overlays::* flag;
};

inline constexpr std::array<OverlaySwitch, 12> overlay_switches{{
    {"shapes", "Collision shapes", "Each shape in green and, where it differs, its margin in amber",
     &Overlays::shapes},
    {"boxes", "Bounding boxes", "The boxes that the broadphase holds", &Overlays::boxes},
    {"contacts", "Contacts and normals", "Blue across a gap, yellow touching, red over 2 mm deep",
     &Overlays::contacts},
    {"centers", "Centres of mass", "The centre of mass in use, with the body's axes",
     &Overlays::centers},
    {"velocities", "Velocities",
     "The way covered in the next 0.1 s, and the axis of spin in violet", &Overlays::velocities},
    {"swept_spheres", "Swept spheres", "The sphere that Bullet's continuous collision sweeps",
     &Overlays::swept_spheres},
    {"sleep", "Sleep colouring", "Orange awake, blue asleep", &Overlays::sleep},
    {"trails", "Trails", "The paths of projectiles and of bodies that leave a trail",
     &Overlays::trails},
    {"joints", "Joints", "Each joint's frames and limits", &Overlays::joints},
    {"links", "Sticky links", "From green to red as the load nears the strength", &Overlays::links},
    {"stress", "Stress in bonds", "Blue under 1% of the strength, green at 10%, red at breaking",
     &Overlays::stress},
    {"regions", "Regions",
     "The parts of space that measures ask about, green while something is inside",
     &Overlays::regions},
}};

/// Null if there is no such key.
inline const OverlaySwitch* find_overlay(std::string_view key) {
  const auto* found = std::ranges::find(overlay_switches, key, &OverlaySwitch::key);
  return found != overlay_switches.end() ? found : nullptr;
}

}  // namespace impactlab::frame
