#include "impactlab/ui/speaker.hpp"

#include <al.h>
#include <alc.h>
#include <glm/common.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "impactlab/platform/quiet_errors.hpp"

namespace impactlab::ui {

std::unique_ptr<Speaker> Speaker::open() {
  // Each sound system that OpenAL tries in vain complains at length.
  const platform::QuietErrors quiet;
  ALCdevice* device = alcOpenDevice(nullptr);
  if (device == nullptr) return nullptr;
  ALCcontext* context = alcCreateContext(device, nullptr);
  if (context == nullptr) {
    alcCloseDevice(device);
    return nullptr;
  }
  alcMakeContextCurrent(context);
  std::unique_ptr<Speaker> speaker(new Speaker);
  alGenSources(1, &speaker->source_);
  // The mixer has placed the sounds already.
  if (alIsExtensionPresent("AL_SOFT_direct_channels") == AL_TRUE)
    alSourcei(speaker->source_, alGetEnumValue("AL_DIRECT_CHANNELS_SOFT"), AL_TRUE);
  return speaker;
}

Speaker::~Speaker() {
  alSourceStop(source_);
  drop_played();
  alDeleteSources(1, &source_);
  ALCcontext* context = alcGetCurrentContext();
  ALCdevice* device = alcGetContextsDevice(context);
  alcMakeContextCurrent(nullptr);
  alcDestroyContext(context);
  alcCloseDevice(device);
}

void Speaker::drop_played() {
  ALint played = 0;
  alGetSourcei(source_, AL_BUFFERS_PROCESSED, &played);
  for (; played > 0 && !queue_.empty(); --played) {
    alSourceUnqueueBuffers(source_, 1, &queue_.front().name);
    alDeleteBuffers(1, &queue_.front().name);
    queue_.pop_front();
  }
}

std::size_t Speaker::backlog() {
  drop_played();
  ALint offset = 0;
  alGetSourcei(source_, AL_SAMPLE_OFFSET, &offset);
  std::size_t queued = 0;
  for (const Buffer& buffer : queue_) queued += buffer.samples;
  return queued - std::min<std::size_t>(queued, offset);
}

void Speaker::play(std::span<const audio::Sample> samples) {
  using Pair = glm::vec<2, std::int16_t>;
  std::vector<Pair> pairs(samples.size());
  std::ranges::transform(samples, pairs.begin(), [](const audio::Sample& sample) {
    return Pair(glm::round(sample * 32'767.0F));
  });
  Buffer buffer{0, samples.size()};
  alGenBuffers(1, &buffer.name);
  alBufferData(buffer.name, AL_FORMAT_STEREO16, pairs.data(),
               static_cast<ALsizei>(std::span(pairs).size_bytes()), audio::sample_rate);
  // A source that has run dry would start again from the head of its queue.
  ALint state = 0;
  alGetSourcei(source_, AL_SOURCE_STATE, &state);
  drop_played();
  alSourceQueueBuffers(source_, 1, &buffer.name);
  queue_.push_back(buffer);
  if (state != AL_PLAYING) alSourcePlay(source_);
}

}  // namespace impactlab::ui
