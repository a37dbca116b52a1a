#pragma once

#include <map>
#include <string>
#include <vector>

#include "impactlab/frame/measure.hpp"
#include "impactlab/record/painter.hpp"

namespace impactlab::record {

/// A plot against simulated time that draws itself as the video goes on, in bounded memory.
class LivePlot {
 public:
  /// It has a curve for each measure of each take.
  LivePlot(std::string title, const std::vector<std::string>& paths,
           const std::vector<std::string>& take_labels, double from, double to);

  /// Show it every step of each take.
  void see(std::size_t take, const frame::Frame& frame);
  /// `em` is the size of its title, in pixels.
  void draw(Painter& painter, const Box& box, float em, double now) const;

 private:
  struct Curve {
    std::size_t take;
    frame::Measure measure;
    std::string label;
    glm::vec4 color;
    /// The lowest and the highest point of each narrow column, so that no spike is lost.
    std::map<int, std::pair<glm::dvec2, glm::dvec2>> columns;

    std::vector<glm::dvec2> points_until(double now) const;
  };

  void draw_heading(Painter& painter, const Box& box, float em) const;

  std::string title_;
  double from_;
  double to_;
  std::vector<Curve> curves_;
};

}  // namespace impactlab::record
