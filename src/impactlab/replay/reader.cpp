#include <cmath>
#include <deque>
#include <span>

#include "impactlab/files/errors.hpp"
#include "impactlab/replay/records.hpp"
#include "impactlab/scene/loader.hpp"

namespace impactlab::replay {
namespace {

using namespace replay_format;

/// Keeps the last few values that were asked for.
template <class Value>
class Recent {
 public:
  const Value& get(std::size_t key, auto make) {
    for (const auto& [known, value] : items_) {
      if (known == key) return value;
    }
    items_.emplace_back(key, make());
    if (items_.size() > capacity) items_.pop_front();
    return items_.back().second;
  }

 private:
  static constexpr std::size_t capacity = 3;  // the two sides of a blend, and the one before
  std::deque<std::pair<std::size_t, Value>> items_;
};

/// Where a list that frames share is in their block.
struct SharedPlace {
  std::size_t first_frame = 0;  ///< The one that it precedes.
  std::size_t offset = 0;
  std::size_t size = 0;
};

/// Where a frame's bytes and events are.
struct Place {
  std::size_t block = 0;
  std::size_t offset = 0;
  std::size_t first_event = 0;
  SharedPlace backdrop;
  SharedPlace resting;
};

bool has_whole_art(const frame::Model& model) {
  const auto fits = [&](const auto& list) {
    return list.empty() || list.size() == model.vertices.size();
  };
  std::size_t next = 0;
  for (const frame::Section& section : model.sections) {
    if (section.first_index != next || section.index_count % 3 != 0) return false;
    next += section.index_count;
  }
  return fits(model.uvs) && fits(model.colors) &&
         (model.sections.empty() || next == model.indices.size());
}

bool is_drawable(const frame::Model& model) {
  return has_whole_art(model) && model.indices.size() % 3 == 0 && model.outline.size() % 2 == 0 &&
         std::ranges::all_of(model.indices,
                             [&](std::uint32_t index) { return index < model.vertices.size(); });
}

bool are_in_order(const auto& items) {
  double last = 0;
  return std::ranges::all_of(items, [&](const auto& item) {
    return std::isfinite(item.time) && item.time >= std::exchange(last, item.time);
  });
}

bool ids_ascend(const auto& items) {
  const auto out_of_order = [](const auto& a, const auto& b) { return a.id >= b.id; };
  return std::ranges::adjacent_find(items, out_of_order) == items.end();
}

/// Names the file in whatever `work` finds wrong with it.
auto reading(const std::filesystem::path& path, auto work) {
  try {
    return work();
  } catch (const Damage& damage) {
    throw files::InputError({path.string()}, damage.what());
  }
}

}  // namespace

class Replay::State {
 public:
  explicit State(const std::filesystem::path& file_path) : path(file_path), file_(file_path) {
    const auto& blocks = file_.blocks();
    require(blocks.size() >= 4 && blocks.size() % 2 == 0, "blocks are missing");
    read(blocks.front(), BlockKind::head, head);
    for (std::size_t block = 1; block + 1 < blocks.size(); block += 2) read_index(block);
    read(blocks.back(), BlockKind::tail, tail);
    check();
    scene = scene::parse(std::exchange(head.scene_text, {}), path.string() + " (its scene)");
    scene.name = head.scene_name;
    // Shots knew no other lead when these were written.
    for (scene::Projectile& projectile : scene.projectiles) {
      if (projectile.aim && file_.version() < 3) projectile.aim->lead = scene::Aim::Lead::velocity;
    }
    restore_meshes();
  }

  std::shared_ptr<const frame::Frame> frame(std::size_t number) {
    return frames_.get(number, [&] { return decode(number); });
  }

  std::filesystem::path path;
  Head head;
  Index index;
  Tail tail;
  scene::Scene scene;

 private:
  void read(const Block& block, BlockKind kind, auto& record) {
    require(block.kind == kind, "a block is out of place");
    const std::string bytes = file_.unpack(block);
    Decoder in(bytes, &shelves_, file_.version());
    transfer(in, record);
    in.finish();
  }

  void restore_meshes() {
    std::vector<ShapeArt> art = std::exchange(head.art, {});
    auto next = art.begin();
    std::size_t number = 0;
    for (scene::Body& body : scene.bodies) {
      scene::for_each_shape(body.shape, [&](scene::Shape& shape) {
        // Until format 3 a mesh weighed what it collided as.
        if (file_.version() < 3 && shape.kind == scene::ShapeKind::mesh)
          shape.mass_from = scene::MassFrom::collider;
        if (next != art.end() && next->shape == number) {
          require(is_drawable(next->model), "a shape lacks some of its vertices");
          shape.art = std::make_shared<const frame::Model>(std::move(next->model));
          ++next;
        }
        ++number;
      });
    }
  }

  void read_index(std::size_t block) {
    Place place{.block = block + 1, .first_event = index.events.size()};
    read(file_.blocks()[block], BlockKind::index, index);
    const std::vector<SharingEntry> sharing = std::exchange(index.sharing, {});
    auto next = sharing.begin();
    while (places_.size() < index.frames.size()) {
      const FrameEntry& entry = index.frames[places_.size()];
      const auto lay = [&](SharedPlace& list, std::size_t size) {
        if (size > 0) list = {places_.size(), place.offset, size};
        place.offset += size;
      };
      if (next != sharing.end() && next->step == entry.step) {
        lay(place.backdrop, next->backdrop_size);
        lay(place.resting, next++->resting_size);
      }
      places_.push_back(place);
      place.offset += entry.size;
      place.first_event += entry.events;
    }
    const Block& frames = file_.blocks()[place.block];
    require(frames.kind == BlockKind::frames && frames.size == place.offset &&
                next == sharing.end() && place.first_event == index.events.size(),
            "an index does not match its frames");
  }

  void check() const {
    const auto& frames = index.frames;
    const auto steps = static_cast<std::int64_t>(index.hashes.size()) - 1;
    require(!frames.empty() && frames.front().step == 0 && frames.back().step == steps,
            "frames or hashes are missing");
    require(are_in_order(frames) && std::ranges::is_sorted(frames, {}, &FrameEntry::step),
            "the frames are out of order");
    require(are_in_order(tail.camera), "the camera's path is out of order");
    const auto& commands = tail.commands;
    require(are_in_order(commands) &&
                std::ranges::is_sorted(commands, {}, &sim::TimedCommand::step) &&
                (commands.empty() || (commands.front().step >= 0 && commands.back().step <= steps)),
            "the commands are out of order");
    for (const auto& model : std::get<Shared<frame::Model>>(shelves_)) {
      require(is_drawable(*model), "a shape lacks some of its vertices");
    }
  }

  /// Null for an empty list.
  template <class Whole, class Item>
  std::shared_ptr<const Whole> decode_shared(std::string_view block, const SharedPlace& place,
                                             Recent<std::shared_ptr<const Whole>>& recent) {
    if (place.size == 0) return nullptr;
    return recent.get(place.first_frame, [&]() -> std::shared_ptr<const Whole> {
      std::vector<Item> items;
      Decoder in(block.substr(place.offset, place.size), &shelves_, file_.version());
      in.list(items);
      in.finish();
      if constexpr (std::is_same_v<Item, frame::Body>)
        require(ids_ascend(items), "a frame's bodies are out of order");
      items.shrink_to_fit();
      return items.empty() ? nullptr : std::make_shared<const Whole>(std::move(items));
    });
  }

  std::shared_ptr<const frame::Frame> decode(std::size_t number) {
    const FrameEntry& entry = index.frames.at(number);
    const Place& place = places_[number];
    const std::string_view bytes =
        blocks_.get(place.block, [&] { return file_.unpack(file_.blocks()[place.block]); });
    auto result = std::make_shared<frame::Frame>();
    Decoder in(bytes.substr(place.offset, entry.size), &shelves_, file_.version());
    transfer(in, *result);
    in.finish();
    require(ids_ascend(result->bodies) && ids_ascend(result->projectiles),
            "a frame's bodies are out of order");
    result->bodies = {
        decode_shared<frame::Backdrop, frame::Body>(bytes, place.backdrop, backdrops_),
        std::move(result->bodies.edit())};
    result->resting_contacts =
        decode_shared<std::vector<frame::Contact>, frame::Contact>(bytes, place.resting, resting_);
    result->step = entry.step;
    result->time = entry.time;
    const auto events = std::span(index.events).subspan(place.first_event, entry.events);
    result->events.assign(events.begin(), events.end());
    return result;
  }

  BlockReader file_;
  Shelves<Shared> shelves_;
  std::vector<Place> places_;
  Recent<std::string> blocks_;
  Recent<std::shared_ptr<const frame::Backdrop>> backdrops_;
  Recent<std::shared_ptr<const std::vector<frame::Contact>>> resting_;
  Recent<std::shared_ptr<const frame::Frame>> frames_;
};

bool is_replay(const std::filesystem::path& path) {
  if (path.extension() == replay_extension) return true;
  // Reading from a pipe would take bytes that a scene's reader then lacks.
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  constexpr std::string_view start = signature.substr(0, 4);
  std::string found(start.size(), '\0');
  std::ifstream(path, std::ios::binary).read(found.data(), std::ssize(found));
  return found == start;
}

Replay::Replay(const std::filesystem::path& path)
    : state_(reading(path, [&] { return std::make_unique<State>(path); })) {}

Replay::~Replay() = default;

const scene::Scene& Replay::scene() const {
  return state_->scene;
}

const std::vector<sim::TimedCommand>& Replay::commands() const {
  return state_->tail.commands;
}

const std::vector<frame::Event>& Replay::events() const {
  return state_->index.events;
}

std::int64_t Replay::steps() const {
  return state_->index.frames.back().step;
}

double Replay::duration() const {
  return state_->index.frames.back().time;
}

const std::string& Replay::written_by() const {
  return state_->head.written_by;
}

const std::vector<CameraSample>& Replay::camera_path() const {
  return state_->tail.camera;
}

std::optional<CameraSample> Replay::camera_at(double time) const {
  const auto& path = camera_path();
  if (path.empty()) return std::nullopt;
  const auto next = std::ranges::upper_bound(path, time, {}, &CameraSample::time);
  if (next == path.begin()) return path.front();
  if (next == path.end()) return path.back();
  const CameraSample& last = *std::prev(next);
  const auto fraction = static_cast<float>((time - last.time) / (next->time - last.time));
  return CameraSample{time, glm::mix(last.eye, next->eye, fraction),
                      glm::mix(last.target, next->target, fraction),
                      glm::mix(last.fov, next->fov, fraction)};
}

std::size_t Replay::frame_count() const {
  return state_->index.frames.size();
}

double Replay::frame_time(std::size_t index) const {
  return state_->index.frames.at(index).time;
}

std::size_t Replay::frame_index(double time) const {
  const auto& frames = state_->index.frames;
  const auto found = std::ranges::lower_bound(frames, time, {}, &FrameEntry::time);
  return std::min<std::size_t>(found - frames.begin(), frames.size() - 1);
}

std::shared_ptr<const frame::Frame> Replay::frame(std::size_t index) const {
  return reading(state_->path, [&] { return state_->frame(index); });
}

frame::Frame Replay::frame_at(double time) const {
  const std::size_t index = frame_index(time);
  if (index == 0 || time >= frame_time(index)) return *frame(index);
  const auto earlier = frame(index - 1);
  const auto later = frame(index);
  return frame::blend(*earlier, *later, (time - earlier->time) / (later->time - earlier->time));
}

std::uint64_t Replay::hash(std::int64_t step) const {
  return state_->index.hashes.at(static_cast<std::size_t>(step));
}

std::uint64_t Replay::final_hash() const {
  return state_->tail.final_hash;
}

}  // namespace impactlab::replay
