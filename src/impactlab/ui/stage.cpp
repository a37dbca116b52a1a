#include "impactlab/ui/stage.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "impactlab/record/framing.hpp"
#include "impactlab/scene/scenery.hpp"
#include "impactlab/ui/camera_control.hpp"
#include "impactlab/ui/display.hpp"
#include "impactlab/ui/editor/editor.hpp"
#include "impactlab/ui/lab.hpp"
#include "impactlab/ui/markup.hpp"
#include "impactlab/ui/measure_plot.hpp"
#include "impactlab/ui/navigation.hpp"
#include "impactlab/ui/notices.hpp"
#include "impactlab/ui/selection.hpp"
#include "impactlab/ui/widgets.hpp"

namespace impactlab::ui {
namespace {

constexpr float turn_per_em = 0.09F;  // rad
constexpr float zoom_per_notch = 0.87F;
constexpr float flight_speed = 0.8F;  // distances to the target, each second
constexpr float hurry = 3;
constexpr float drag_threshold = 4;  // pixels

render::Camera camera_for(const Viewpoint& viewpoint, const Rect& view) {
  return viewpoint.camera.fitted(view.width() / view.height());
}

render::Viewport viewport_of(const Rect& view, glm::ivec2 framebuffer) {
  const glm::vec2 density = glm::vec2(framebuffer) / vec(ImGui::GetIO().DisplaySize);
  const glm::ivec2 low = glm::round(view.low * density);
  const glm::ivec2 high = glm::round(view.high * density);
  return {0, low.x, framebuffer.y - high.y, high.x - low.x, high.y - low.y};
}

/// The largest part of an area that has an aspect, or all of it for 0.
Rect framed(const Rect& area, float aspect) {
  if (aspect == 0) return area;
  const float height = std::min(area.height(), area.width() / aspect);
  const glm::vec2 half{height * aspect / 2, height / 2};
  return {glm::round(area.center() - half), glm::round(area.center() + half)};
}

const frame::Joint* joint_near(const Lab& lab, const Display& display, const Pointer& pointer) {
  if (!display.overlays.joints) return nullptr;
  for (const frame::Joint& joint : lab.frame().joints) {
    if (joint.is_link() || joint.broken) continue;
    const auto pixel = pointer.camera.project(joint.frame_a.position, pointer.view_size);
    if (pixel && glm::distance(*pixel, pointer.pixel) < em(0.6F)) return &joint;
  }
  return nullptr;
}

void select(const Lab& lab, Selection& selection, const Display& display, Navigation& navigation,
            const Pointer& pointer) {
  const bool is_placing = navigation.tool == move_tool;
  const bool also = pointer.shift || pointer.control;
  if (!also) selection.clear();
  const frame::Body* body = pointer.hit ? lab.frame().find(pointer.hit->body) : nullptr;
  if (const frame::Joint* joint = joint_near(lab, display, pointer)) {
    selection.pick({scene::Item::joint, joint->name}, also);
  } else if (body != nullptr && !(is_placing && record::is_ground(*body))) {
    selection.pick({scene::Item::body, body->info->name}, also);
  }
  // A stray click on the ground should not turn the page.
  const bool of_interest =
      !selection.joint().empty() || (body != nullptr && body->info->type != frame::BodyType::fixed);
  if (of_interest && navigation.page != edit_page)
    navigation.page = is_placing ? edit_page : "Inspect";
}

/// The renderer lights the last body that was picked; the others get a frame.
void outline_selected(const frame::Frame& frame, const Selection& selection, Markup& markup) {
  constexpr int most_outlines = 500;
  std::set<std::string_view> names;
  for (const scene::Item& item : selection.items()) {
    if (item.kind == scene::Item::body) names.insert(item.name);
  }
  if (names.empty() || (names.size() == 1 && frame.find(selection.body()) != nullptr)) return;
  int outlines = 0;
  for (const frame::Body& body : frame.bodies) {
    const frame::BodyInfo& info = *body.info;
    const bool is_picked =
        names.contains(info.name) || (names.contains(info.source) && !info.splinter);
    if (is_picked && info.model && ++outlines <= most_outlines)
      markup.sketch.box(body.pose, info.model->low, info.model->high,
                        {{to_srgb(colors::accent), 0.9F}, 1.6F, true});
  }
}

void draw_chip(glm::vec2 corner, std::string_view words, Color dot, float room) {
  const std::string shown = fitted(words, room - em(2.2F));
  const Rect box{corner, corner + glm::vec2(text_width(shown) + em(2.1F), em(1.6F))};
  fill(box, with_alpha(colors::bar, 215), em(0.8F));
  ImGui::GetWindowDrawList()->AddCircleFilled({corner.x + em(0.8F), box.center().y}, em(0.28F),
                                              dot);
  draw_text({corner + glm::vec2(em(1.4F), 0), box.high}, 0, shown, colors::text);
}

/// Labels that would cover each other move down.
void draw_world_labels(std::span<const Label> labels, const render::Camera& camera,
                       const Rect& view) {
  const UseFont font(Font::small);
  std::vector<Rect> taken;
  for (const Label& label : labels) {
    const std::optional<glm::vec2> pixel = camera.project(label.point, view.size());
    if (!pixel || !view.contains(view.low + *pixel)) continue;
    const glm::vec2 size{text_width(label.text) + em(0.6F), em(1.1F)};
    glm::vec2 corner = glm::max(
        glm::min(view.low + *pixel + glm::vec2(em(0.4F), -size.y), view.high - size), view.low);
    const auto covers = [&](const Rect& other) {
      return corner.x < other.high.x && other.low.x < corner.x + size.x &&
             corner.y < other.high.y && other.low.y < corner.y + size.y;
    };
    for (auto other = taken.begin();
         (other = std::ranges::find_if(taken, covers)) != taken.end();) {
      corner.y = other->high.y + 1;
    }
    const Rect& box = taken.emplace_back(Rect{corner, corner + size});
    fill(box, with_alpha(colors::bar, 170), em(0.25F));
    draw_text(box, 0.5F, label.text, to_color(label.color));
  }
}

}  // namespace

std::vector<Rect> split(const Rect& area, std::size_t count, float gap) {
  const float aspect = area.width() / std::max(area.height(), 1.0F);
  std::size_t columns = aspect >= 1 ? count : 1;
  if (count == 4 && aspect < 3) columns = 2;
  const glm::vec2 grid(columns, count / columns);
  const glm::vec2 pitch = (area.size() + gap) / grid;
  std::vector<Rect> views;
  views.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t line = i / columns;
    const glm::vec2 cell(i % columns, line);
    const glm::vec2 low = glm::round(area.low + cell * pitch);
    views.push_back(
        {low, glm::max(glm::round(area.low + (cell + 1.0F) * pitch - gap), low + 1.0F)});
  }
  return views;
}

Pointer Stage::pointed_view() const {
  const Rect& view = views_[pointed_];
  return {.camera = camera_for(viewpoint_, view), .view_size = view.size(), .corner = view.low};
}

Pointer Stage::pointer_at(glm::vec2 mouse) const {
  Pointer pointer = pointed_view();
  pointer.pixel = mouse - pointer.corner;
  pointer.ray = pointer.camera.ray(pointer.pixel, pointer.view_size);
  const float slack = glm::radians(pointer.camera.fov) * em(0.45F) / pointer.view_size.y;
  pointer.hit = pick_near(lab_.frame(), pointer.ray, slack);
  pointer.shift = ImGui::GetIO().KeyShift;
  pointer.control = ImGui::GetIO().KeyCtrl;
  return pointer;
}

void Stage::interact(const Rect& area, Tool* tool, const glm::vec3& flight) {
  area_ = area;
  const Rect picture = framed(area, markup_.aspect);
  views_ = split(picture, display_.overlaid ? 1 : lab_.session().runs().size(), em(0.14F));
  display_.view_area = viewport_of(picture, display_.framebuffer_size);
  pointed_ = std::min(pointed_, views_.size() - 1);

  const Pane pane("stage", area, 0, {0, 0});
  ImGui::InvisibleButton("stage", im(glm::max(area.size(), 1.0F)),
                         ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
                             ImGuiButtonFlags_MouseButtonMiddle);
  probe("view");
  probe("picture", picture);
  const ImGuiIO& io = ImGui::GetIO();
  const bool flying = flight != glm::vec3(0) && !io.WantTextInput && !io.KeyCtrl;
  if (flying) {
    const auto seconds = static_cast<float>(std::min(display_.frame_time, 0.1));
    fly(viewpoint_.camera, flight * flight_speed * seconds * (io.KeyShift ? hurry : 1));
  }

  follow_mouse(tool, flying);
  for (const Hotspot& hotspot : markup_.hotspots) {
    if (const auto pixel = hotspot.name.empty() ? std::nullopt : locate(hotspot.point))
      probe(hotspot.name, {*pixel - em(0.3F), *pixel + em(0.3F)});
  }
  outline_selected(lab_.frame(), selection_, markup_);
  if (tool != nullptr) notices_.attempt([&] { tool->draw(pointed_view()); });
}

void Stage::follow_mouse(Tool* tool, bool flying) {
  const bool was_held = held_;
  held_ = ImGui::IsItemActive() && ImGui::IsMouseDown(ImGuiMouseButton_Left);
  if (!ImGui::IsItemHovered() && !ImGui::IsItemActive() && !was_held) return;
  const glm::vec2 mouse = ImGui::IsMousePosValid() ? vec(ImGui::GetIO().MousePos) : area_.center();
  for (std::size_t i = 0; i < views_.size() && !was_held; ++i) {
    if (views_[i].contains(mouse)) pointed_ = i;
  }
  lab_.focus = pointed_;
  if (!was_held) dragged_ = false;
  dragged_ = dragged_ || (held_ && ImGui::IsMouseDragging(ImGuiMouseButton_Left, drag_threshold));

  Pointer pointer = pointer_at(mouse);
  pointer.pressed = held_ && !was_held;
  pointer.down = held_;
  pointer.released = was_held && !held_;
  pointer.dragged = dragged_;
  if (use_hotspot(pointer)) return steer(pointer, !markup_.hotspots[*hotspot_].drags, flying);
  bool taken = false;
  if (tool != nullptr) notices_.attempt([&] { taken = tool->use(pointer); });
  if (!taken && pointer.released && !pointer.dragged)
    select(lab_, selection_, display_, navigation_, pointer);
  steer(pointer, !taken, flying);
}

bool Stage::use_hotspot(const Pointer& pointer) {
  if (pointer.pressed || !(pointer.down || pointer.released)) {
    hotspot_.reset();
    float nearest = em(0.7F);
    for (std::size_t index = 0; index < markup_.hotspots.size(); ++index) {
      const Hotspot& hotspot = markup_.hotspots[index];
      const auto pixel = pointer.camera.project(hotspot.point, pointer.view_size);
      if (!pixel || hotspot.view.value_or(pointed_) != pointed_) continue;
      if (glm::distance(*pixel, pointer.pixel) >= nearest) continue;
      nearest = glm::distance(*pixel, pointer.pixel);
      hotspot_ = index;
    }
  }
  if (!hotspot_ || *hotspot_ >= markup_.hotspots.size()) return false;
  notices_.attempt([&] { markup_.hotspots[*hotspot_].use(pointer); });
  return true;
}

void Stage::steer(const Pointer& pointer, bool left_is_free, bool flying) const {
  const ImGuiIO& io = ImGui::GetIO();
  const bool left = left_is_free && pointer.down && pointer.dragged;
  const bool other = ImGui::IsItemActive() && !pointer.down && !ImGui::IsItemActivated();
  const glm::vec2 move = vec(io.MouseDelta);
  if ((left || other) && flying) {
    look_around(viewpoint_.camera, move / em() * turn_per_em / 2.0F);
  } else if (other || (left && pointer.shift)) {
    pan(viewpoint_.camera, move * viewpoint_.camera.fov / pointer.camera.fov, pointer.view_size.y);
    viewpoint_.centering = false;
  } else if (left) {
    orbit(viewpoint_.camera, move / em() * turn_per_em);
  }
  if (io.MouseWheel == 0) return;
  // Towards what is under the mouse, unless that is far behind the action or a body is followed.
  const bool aimed = pointer.hit && viewpoint_.follow.empty() && io.MouseWheel > 0 &&
                     pointer.hit->distance < 3 * viewpoint_.camera.distance();
  zoom(viewpoint_.camera, aimed ? pointer.hit->point : viewpoint_.camera.target,
       std::pow(zoom_per_notch, io.MouseWheel));
}

void Stage::draw_labels() const {
  const Pane pane("stage", area_, 0, {0, 0});
  const session::Session& session = lab_.session();
  for (std::size_t i = 0; i < views_.size(); ++i) {
    const Rect& view = views_[i];
    ImGui::PushClipRect(im(view.low), im(view.high), true);
    std::vector<Label> labels = markup_.labels;
    for (const frame::Projectile& projectile : lab_.frame(i).projectiles) {
      const frame::ProjectileInfo& info = *projectile.info;
      if (info.label.empty()) continue;
      std::erase_if(labels, [&](const Label& older) { return older.text == info.label; });
      labels.push_back({projectile.position, info.label, info.color});
    }
    draw_world_labels(labels, camera_for(viewpoint_, view), view);
    ImGui::PopClipRect();
  }

  const glm::vec2 inset(em(0.6F));
  for (std::size_t i = 0; i < session.variants().size(); ++i) {
    const Rect& view = views_[std::min(i, views_.size() - 1)];
    const float drop = display_.overlaid ? static_cast<float>(i) * em(1.85F) : 0;
    const bool failed = !session.track(i).failure().empty();
    draw_chip(view.low + inset + glm::vec2(0, drop),
              session.variants()[i].label + (failed ? " (stopped)" : ""), variant_color(session, i),
              view.width() - inset.x);
  }
  if (session.previous() != nullptr) {
    draw_chip(area_.low + inset, "Ghost: the earlier run", to_color(render::Ghost{}.tint),
              area_.width());
  }
}

const render::Trails* Stage::trails_of(const session::Track& track) {
  FedTrails& fed = trails_[&track];
  const std::span<const session::FramePointer> frames = track.timeline().frames();
  auto next = std::ranges::partition_point(
      frames, [&](const session::FramePointer& frame) { return frame->step <= fed.last_step; });
  for (; next != frames.end(); ++next) {
    fed.trails.add(**next);
    fed.aftermath.add(**next);
  }
  fed.last_step = frames.back()->step;
  return &fed.trails;
}

void Stage::render() {
  const session::Session& session = lab_.session();
  const std::pair epoch{lab_.openings(), session.generation()};
  if (std::exchange(trails_epoch_, epoch) != epoch) trails_.clear();
  const frame::Body* hovered = lab_.frame().find(markup_.hovered);
  const auto id_in = [](const frame::Frame& frame, std::string_view name) {
    const frame::Body* body = name.empty() ? nullptr : frame.find(name);
    return body != nullptr ? body->id : frame::no_body;
  };

  for (std::size_t i = 0; i < views_.size(); ++i) {
    const frame::Frame& frame = lab_.frame(i);
    const render::Viewport viewport = viewport_of(views_[i], display_.framebuffer_size);
    if (viewport.width < 1 || viewport.height < 1) continue;
    const bool has_own_sketch = i < markup_.view_sketches.size();
    if (has_own_sketch) markup_.view_sketches[i].append(markup_.sketch);
    render::View view{
        .frame = &frame,
        .camera = camera_for(viewpoint_, views_[i]),
        .quality = display_.quality,
        .overlays = display_.overlays,
        .trails = trails_of(session.track(i)),
        .aftermath = &trails_[&session.track(i)].aftermath,
        .scenery = scene::scenery_at(session.shown_scene(i), frame.time),
        .wind = lab_.scene().world.air.wind,
        .sketch = has_own_sketch ? &markup_.view_sketches[i] : &markup_.sketch,
        .selected = id_in(frame, selection_.body()),
        .hovered = id_in(frame, hovered != nullptr ? hovered->info->name : ""),
        .pen_scale = em() / 15 * static_cast<float>(viewport.width) / views_[i].width(),
        .slot = static_cast<int>(i)};
    if (session.paused) view.scenery.shake = 0;  // the tools work through the steady camera
    for (std::size_t other = views_.size(); other < session.runs().size(); ++other) {
      view.ghosts.push_back({&lab_.frame(other), trails_of(session.track(other)),
                             to_srgb(variant_color(session, other))});
    }
    frame::Frame earlier;
    if (const session::Track* previous = session.previous()) {
      earlier = previous->timeline().at(session.time());
      view.ghosts.push_back({&earlier, trails_of(*previous)});
    }
    renderer_.draw(view, viewport);
  }
}

std::optional<glm::vec2> Stage::locate(const glm::vec3& point) const {
  const Rect& view = views_.front();
  const std::optional<glm::vec2> pixel = camera_for(viewpoint_, view).project(point, view.size());
  if (!pixel || !view.contains(view.low + *pixel)) return std::nullopt;
  return view.low + *pixel;
}

}  // namespace impactlab::ui
