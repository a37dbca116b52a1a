#pragma once

#include <string>
#include <vector>

#include "impactlab/record/painter.hpp"
#include "impactlab/scene/scene.hpp"

// The text on a video. `em` is the size of ordinary text in pixels, and all layout follows from it.
namespace impactlab::record {

struct Caption {
  std::string label;
  std::string value;
};

/// The present values, with units, of the scene's keys and the frame's measures that are listed.
std::vector<Caption> read_captions(const scene::Labelled& captions, const scene::Scene& scene,
                                   const frame::Frame& frame);

/// A band across the picture with the title at its left and, if `clock`, the time at its right.
void draw_header(Painter& painter, const Box& band, float em, const std::string& title,
                 const std::string& clock);
std::string clock_text(double time, double speed);

/// At the top left of a view: its label, if it has one, over its captions.
void draw_legend(Painter& painter, const Box& view, float em, const std::string& label,
                 const glm::vec4& color, const std::vector<Caption>& captions);

/// Beside each projectile that has a label, moved apart where they crowd.
void draw_projectile_labels(Painter& painter, const Box& view, float em,
                            const render::Camera& camera, const frame::Frame& frame);

}  // namespace impactlab::record
