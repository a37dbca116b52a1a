#pragma once

#include <array>
#include <map>
#include <memory>
#include <vector>

#include "impactlab/render/drawn_mesh.hpp"
#include "impactlab/render/gl.hpp"
#include "impactlab/render/renderer.hpp"

namespace impactlab::render {

/// What triangles are drawn in: a mesh file's own material, or else one of ours.
struct Coat {
  frame::Material material = frame::Material::plastic;
  std::shared_ptr<const frame::PbrMaterial> art;

  bool operator==(const Coat&) const = default;
};

/// Where a body was a short while ago, by its velocity.
frame::Pose pose_before(const frame::Body& body, float seconds);

/// Which bodies to draw. Resting ones are static or asleep.
enum class Bodies : std::uint8_t { resting, moving, all };

/// The bodies of a frame, as the GPU holds them.
///
/// Small models are copied into one pool, each vertex naming its body, so that all the bodies of a
/// material take one draw call however many splinters there are. A large model, or a detailed one
/// that many bodies share, is stored once and instanced. From one frame to the next only the poses
/// are sent, and of frames that share a backdrop only those of their own bodies.
class BodyBuffers {
 public:
  /// Takes the bodies of `view.frame`, each moved back along its velocity by `before` seconds.
  void update(const View& view, float before, bool with_static, DrawStatistics& statistics);

  /// All those in use.
  const std::vector<Coat>& coats() const { return coats_; }
  /// `coat` is an element of `coats()`.
  void draw(const Coat& coat, Bodies which, DrawStatistics& statistics) const;

  /// Goes up whenever the shadows of those bodies would change.
  std::uint64_t revision(Bodies which) const { return revisions_.at(static_cast<int>(which)); }

 private:
  /// As shaders/body.vert reads it.
  struct BodyRecord {
    glm::vec4 position_and_size;
    glm::vec4 orientation;
    glm::vec4 pattern_position;
    glm::vec4 pattern_orientation;
    glm::vec4 color_and_highlight;
    glm::vec2 brick_size;
    glm::vec2 tinting;  ///< x: 1 if the colour multiplies a mesh file's own.
  };
  /// What a body's geometry depends on.
  struct Kind {
    std::shared_ptr<const frame::Model> model;
    frame::Material material;
    Dressing dressing;
    auto operator<=>(const Kind&) const = default;
  };
  struct Range {
    std::size_t first = 0;
    std::size_t resting = 0;
    std::size_t moving = 0;

    /// The first element and the count of those asked for.
    std::pair<std::size_t, GLsizei> of(Bodies which) const;
  };
  struct Geometry {
    gl::VertexArray layout;
    gl::Buffer vertices;
    gl::Buffer indices;

    void set_vertices(std::span<const DrawnVertex> drawn) const;
  };
  struct Instanced {
    Geometry geometry;
    gl::Buffer instances;
    std::vector<frame::Section> sections;
    std::vector<std::int32_t> bodies;
    Range range;
  };
  struct Pooled {
    std::int32_t body;
    std::size_t coat;
    std::vector<std::uint32_t> indices;
  };

  /// What every body's record and kind depend on.
  struct Setting {
    std::shared_ptr<const frame::Backdrop> backdrop;
    std::size_t body_count = 0;
    bool with_static = false;
    bool bevels = false;
    bool shows_sleep = false;
    bool operator==(const Setting&) const = default;
  };

  void take(std::size_t slot, const frame::Body& body, const View& view, float before);
  void take_all(const View& view, float before);
  void take_lively(const View& view, float before, std::span<const frame::BodyId> earlier);
  static BodyRecord record_of(const frame::Body& body, const View& view, float before);
  void rebuild(DrawStatistics& statistics);
  void regroup();

  Setting setting_;
  std::vector<frame::BodyId> lively_;  ///< Those whose records may differ from the backdrop's.
  bool needs_rebuild_ = false;
  bool needs_regroup_ = false;
  std::vector<frame::BodyId> ids_;
  std::vector<Kind> kinds_;
  std::vector<bool> resting_;
  std::vector<BodyRecord> records_;
  gl::Records gpu_records_;
  Geometry pool_;
  std::vector<Pooled> pooled_;  ///< Small before large, so that floors and walls are drawn last.
  std::vector<Coat> coats_;
  std::vector<Range> ranges_;  ///< Of the pool, for each coat.
  std::map<Kind, Instanced> instanced_;
  std::array<std::uint64_t, 2> revisions_{};
};

}  // namespace impactlab::render
