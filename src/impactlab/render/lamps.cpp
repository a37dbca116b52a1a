#include "impactlab/render/lamps.hpp"

#include <cmath>

#include "impactlab/render/palette.hpp"

namespace impactlab::render {
namespace {

LampRecord lamp_record(const frame::Lamp& lamp, const frame::Pose& carrier, float factor) {
  LampRecord record{.position = carrier.to_world(lamp.position),
                    .color = to_linear(lamp.color) * static_cast<float>(lamp.strength) * factor};
  if (lamp.direction) {
    record.axis = carrier.orientation * glm::vec3(glm::normalize(*lamp.direction));
    record.widening = -std::cos(glm::radians(static_cast<float>(lamp.cone)) / 2);
    record.sharpness = 1.6F / (1 + record.widening);
  }
  return record;
}

}  // namespace

std::vector<LampRecord> lamps_of(const View& view, const Daylight& daylight,
                                 std::span<const frame::Lamp> of_place) {
  std::vector<LampRecord> records;
  records.reserve(frame::Lamp::most);
  for (const frame::Lamp& lamp : view.scenery.lamps) {
    if (records.size() == frame::Lamp::most) break;
    const frame::Body* carrier = lamp.body.empty() ? nullptr : view.frame->find(lamp.body);
    const bool gone = !lamp.body.empty() && carrier == nullptr;
    records.push_back(lamp_record(lamp, carrier != nullptr ? carrier->pose : frame::Pose{},
                                  gone ? 0 : daylight.exposure));
  }
  // In the last of the sun, lamps show but light nothing.
  if (daylight.lamps_on < 0.5F) return records;
  for (const frame::Lamp& lamp : of_place) {
    if (std::ssize(records) >= preset(view.quality).lamps) break;
    records.push_back(lamp_record(lamp, {}, daylight.lamps_on * daylight.exposure));
  }
  return records;
}

}  // namespace impactlab::render
