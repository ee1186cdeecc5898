// Maps times to places on the axis. A message takes a millisecond and a time-out takes seconds, so
// to scale, a conversation is a smudge. Squeezed, each gap counts by its logarithm.

const TRUE_SCALE = { place: (time) => time, time: (place) => place };

class SqueezedScale {
  constructor(moments) {
    this.times = Float64Array.from(new Set(moments)).sort();
    this.places = new Float64Array(this.times.length);
    for (let i = 1; i < this.times.length; i++) {
      const gap = this.times[i] - this.times[i - 1];
      this.places[i] = this.places[i - 1] + 0.5 + Math.log1p(gap / 500);
    }
  }

  place(time) {
    return interpolate(time, this.times, this.places);
  }

  time(place) {
    return interpolate(place, this.places, this.times);
  }
}

function interpolate(value, from, to) {
  const next = firstWhere(from, (known) => known >= value);
  if (next === 0 || next === from.length) {
    return to[Math.max(0, next - 1)];
  }
  const share = (value - from[next - 1]) / (from[next] - from[next - 1]);
  return to[next - 1] + share * (to[next] - to[next - 1]);
}
