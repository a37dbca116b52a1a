#include "impactlab/exchange/import/bullet_file.hpp"

#include <fmt/core.h>
#include <glm/mat3x3.hpp>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace impactlab::exchange::bullet_file {
namespace {

constexpr std::size_t header_size = 12;
constexpr std::size_t largest_struct = 0xFFFF;  // the catalogue gives sizes in two bytes

class Cursor {
 public:
  Cursor(const File& file, std::string_view bytes) : file_(file), bytes_(bytes) {}

  bool at_end() const { return at_ == bytes_.size(); }

  std::string_view take(std::size_t size) {
    if (size > bytes_.size() - at_) throw DamagedFile("it is cut short, or a size in it is wrong");
    at_ += size;
    return bytes_.substr(at_ - size, size);
  }

  std::uint64_t number(std::size_t size) { return file_.unsigned_from(take(size)); }

  /// A two-byte place in a list.
  auto& pick(auto& list) {
    const std::size_t index = number(2);
    if (index >= list.size())
      throw DamagedFile("its catalogue names a type or member that it lacks");
    return list[index];
  }

  void expect(std::string_view tag) {
    take((4 - at_ % 4) % 4);
    if (take(tag.size()) != tag)
      throw DamagedFile(fmt::format("its catalogue lacks the {} part", tag));
  }

  std::vector<std::string_view> names(std::string_view tag) {
    expect(tag);
    std::vector<std::string_view> list;
    for (auto left = number(4); left > 0; --left) {
      list.push_back(take(bytes_.substr(at_).find('\0')));
      take(1);
      if (list.size() > largest_struct) throw DamagedFile("its catalogue is too long");
    }
    return list;
  }

 private:
  const File& file_;
  std::string_view bytes_;
  std::size_t at_ = 0;
};

/// The number of elements in a C declarator such as `m_el[3][4]`.
std::size_t element_count(std::string_view declarator) {
  std::size_t count = 1;
  for (std::size_t at = declarator.find('['); at != std::string_view::npos;
       at = declarator.find('[', at + 1)) {
    std::uint16_t length = 0;
    std::from_chars(declarator.data() + at + 1, declarator.data() + declarator.size(), length);
    count *= length;
    if (count == 0 || count > largest_struct)
      throw DamagedFile("its catalogue has an impossible array");
  }
  return count;
}

std::string_view bare_name(std::string_view declarator) {
  declarator.remove_prefix(std::min(declarator.size(), declarator.find_first_not_of("*(")));
  return declarator.substr(0, declarator.find_first_of("[)"));
}

}  // namespace

File::File(std::string_view bytes) {
  if (bytes.size() < header_size || !bytes.starts_with("BULLET")) {
    throw std::runtime_error("this is not a .bullet file: it does not start with BULLET");
  }
  if ((bytes[7] != '_' && bytes[7] != '-') || (bytes[8] != 'v' && bytes[8] != 'V')) {
    throw DamagedFile("its header gives no pointer size or byte order");
  }
  pointer_size_ = bytes[7] == '_' ? 4 : 8;
  big_endian_ = bytes[8] == 'V';
  std::from_chars(bytes.data() + 9, bytes.data() + header_size, version_);

  // The catalogue ends the file. A serializer with a buffer of fixed size leaves spare bytes there.
  for (Cursor in(*this, bytes.substr(header_size)); !in.at_end();) {
    Chunk chunk{.code = in.take(4)};
    const std::size_t length = in.number(4);
    chunk.address = in.number(pointer_size_);
    chunk.layout = static_cast<std::uint32_t>(in.number(4));
    chunk.count = static_cast<std::uint32_t>(in.number(4));
    chunk.bytes = in.take(length);
    if (chunk.code == "DNA1") {
      read_catalogue(chunk.bytes);
      return;
    }
    by_address_.emplace(chunk.address, chunks_.size());
    chunks_.push_back(chunk);
  }
  throw DamagedFile("it is cut short: the catalogue of its structs, which ends it, is missing");
}

void File::read_catalogue(std::string_view bytes) {
  Cursor in(*this, bytes);
  in.expect("SDNA");
  const auto declarators = in.names("NAME");
  for (const std::string_view name : in.names("TYPE")) types_.push_back({name});
  in.expect("TLEN");
  for (Type& type : types_) type.size.fill(in.number(2));
  in.expect("STRC");
  for (auto left = in.number(4); left > 0; --left) {
    Type& type = in.pick(types_);
    layouts_.push_back(&type);
    if (!type.members.empty()) throw DamagedFile("its catalogue has a struct twice");
    for (auto members = in.number(2); members > 0; --members) {
      Type& of = in.pick(types_);
      const std::string_view declarator = in.pick(declarators);
      const bool is_pointer = declarator.starts_with('*') || declarator.starts_with('(');
      type.by_name[bare_name(declarator)] = type.members.size();
      type.members.push_back({&of, element_count(declarator), is_pointer});
    }
  }
  for (Type& type : types_) lay_out(type, 0);
}

void File::lay_out(Type& type, int depth) const {
  constexpr int deepest_struct = 32;
  if (type.alignment > 0) return;
  if (depth > deepest_struct) throw DamagedFile("a struct of its catalogue contains itself");
  if (type.members.empty()) {
    type.alignment = std::clamp<std::size_t>(type.size[packed], 1, sizeof(double));
    return;
  }
  const auto round_up = [](std::size_t size, std::size_t unit) {
    return (size + unit - 1) / unit * unit;
  };
  ByPacking end{};
  std::size_t widest = 1;
  for (Type::Member& member : type.members) {
    if (!member.is_pointer) lay_out(*member.type, depth + 1);
    const std::size_t alignment = member.is_pointer ? pointer_size_ : member.type->alignment;
    widest = std::max(widest, alignment);
    member.offset = {end[packed], round_up(end[aligned], alignment)};
    for (const Packing packing : {packed, aligned}) {
      member.size[packing] =
          (member.is_pointer ? pointer_size_ : member.type->size[packing]) * member.count;
      end[packing] = member.offset[packing] + member.size[packing];
    }
    if (end[aligned] > 2 * largest_struct)
      throw DamagedFile("its catalogue has an impossible struct");
  }
  type.size[aligned] = round_up(end[aligned], widest);
  type.alignment = widest;
}

const Chunk* File::chunk_at(std::uint64_t address) const {
  const auto found = by_address_.find(address);
  return address != 0 && found != by_address_.end() ? &chunks_[found->second] : nullptr;
}

std::vector<Record> File::records(const Chunk& chunk) const {
  if (chunk.layout >= layouts_.size()) throw DamagedFile("a chunk is of an unknown type");
  std::vector<Record> all;
  if (chunk.count == 0) return all;
  const std::size_t stride = chunk.bytes.size() / chunk.count;
  const Type& type = *layouts_[chunk.layout];
  if (stride < std::max<std::size_t>(type.size[packed], 4))
    throw DamagedFile("a chunk is shorter than its type");
  // Only the length tells which kind of compiler it was.
  const Packing packing = stride >= type.size[aligned] ? aligned : packed;
  all.reserve(chunk.count);
  for (std::size_t index = 0; index < chunk.count; ++index) {
    all.emplace_back(*this, type, packing, chunk.bytes.substr(index * stride, stride));
  }
  return all;
}

Record File::record(const Chunk& chunk) const {
  if (chunk.count != 1) throw DamagedFile("a chunk should hold one object and does not");
  return records(chunk).front();
}

std::uint64_t File::unsigned_from(std::string_view bytes) const {
  std::uint64_t value = 0;
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    const char byte = bytes[big_endian_ ? index : bytes.size() - 1 - index];
    value = value << 8U | static_cast<unsigned char>(byte);
  }
  return value;
}

const Type::Member& Record::find(std::string_view member) const {
  if (const auto place = type_->by_name.find(member); place != type_->by_name.end()) {
    const Type::Member& found = type_->members[place->second];
    if (found.offset[packing_] + found.size[packing_] <= bytes_.size()) return found;
  }
  throw DamagedFile(fmt::format("an object lacks its {}", member));
}

Record Record::element(std::string_view member, std::size_t index) const {
  const Type::Member& found = find(member);
  const std::size_t size = found.type->size[packing_];
  if (found.is_pointer || (index + 1) * size > found.size[packing_]) {
    throw DamagedFile(fmt::format("{} is of the wrong type", member));
  }
  return {*file_, *found.type, packing_,
          bytes_.substr(found.offset[packing_] + index * size, size)};
}

Record Record::operator[](std::string_view member) const {
  return element(member, 0);
}

double Record::bound(std::string_view member, std::size_t index) const {
  const Record item = element(member, index);
  const std::uint64_t bits = file_->unsigned_from(item.bytes_.substr(0, sizeof bits));
  double value = NAN;
  if (item.type_->name == "float") value = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (item.type_->name == "double") value = std::bit_cast<double>(bits);
  if (std::isnan(value)) throw DamagedFile(fmt::format("{} is not a number", member));
  return value;
}

double Record::number(std::string_view member, std::size_t index) const {
  const double value = bound(member, index);
  if (std::abs(value) > std::numeric_limits<float>::max()) {
    throw DamagedFile(fmt::format("{} is not finite", member));
  }
  return value;
}

int Record::integer(std::string_view member, std::size_t index) const {
  const Record item = element(member, index);
  if (item.bytes_.size() > sizeof(int))
    throw DamagedFile(fmt::format("{} is not an integer", member));
  return static_cast<int>(file_->unsigned_from(item.bytes_));
}

glm::dvec3 Record::vector() const {
  return {number("m_floats", 0), number("m_floats", 1), number("m_floats", 2)};
}

glm::dquat Record::quaternion(std::string_view member) const {
  const Record whole = (*this)[member];
  return glm::normalize(glm::dquat(whole.number("m_floats", 3), whole.vector()));
}

Transform Record::transform(std::string_view member) const {
  const Record whole = (*this)[member];
  const Record basis = whole["m_basis"];
  const glm::dmat3 rows(basis.element("m_el", 0).vector(), basis.element("m_el", 1).vector(),
                        basis.element("m_el", 2).vector());
  const glm::dquat rotation = glm::normalize(glm::quat_cast(glm::transpose(rows)));
  if (!std::isfinite(rotation.w)) throw DamagedFile(fmt::format("{} holds no rotation", member));
  return {whole.vector("m_origin"), rotation.w < 0 ? -rotation : rotation};
}

std::uint64_t Record::address(std::string_view member) const {
  const Type::Member& found = find(member);
  if (!found.is_pointer || found.size[packing_] > sizeof(std::uint64_t)) {
    throw DamagedFile(fmt::format("{} is not a pointer", member));
  }
  return file_->unsigned_from(bytes_.substr(found.offset[packing_], found.size[packing_]));
}

std::vector<Record> Record::follow(std::string_view member) const {
  const Chunk* chunk = has(member) ? file_->chunk_at(address(member)) : nullptr;
  return chunk != nullptr ? file_->records(*chunk) : std::vector<Record>{};
}

std::string Record::text(std::string_view member) const {
  constexpr std::size_t longest = 200;
  const Chunk* chunk = file_->chunk_at(address(member));
  if (chunk == nullptr) return {};
  const std::string_view start = chunk->bytes.substr(0, longest);
  return std::string(start.substr(0, start.find('\0')));
}

}  // namespace impactlab::exchange::bullet_file
