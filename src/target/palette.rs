//! Chooses the colours of a palette, in integers, so that every machine chooses the same.
//!
//! The group of colours with the most error is split until there are enough groups. A few rounds of k-means then move
//! each entry to the mean of the colours that are nearest to it.

type Color = [u8; 4];

/// More pixels than this only cost time.
const MOST_SAMPLES: usize = 1 << 16;
const ROUNDS: usize = 6;
/// How much an error in each channel counts. The eye is keenest for green.
const WEIGHTS: [u64; 4] = [3, 4, 2, 4];

/// Entries sorted by green, which lets a search stop early.
pub(super) struct Palette(pub Vec<Color>);

/// Sums over some colours.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: u64,
    sums: [u64; 4],
    squares: [u64; 4],
}

impl Moments {
    fn of(colors: &[(Color, u64)]) -> Self {
        let mut moments = Self::default();
        colors.iter().for_each(|&(color, count)| moments.add(color, count));
        moments
    }

    fn add(&mut self, color: Color, count: u64) {
        self.count += count;
        for (channel, value) in color.into_iter().map(u64::from).enumerate() {
            self.sums[channel] += value * count;
            self.squares[channel] += value * value * count;
        }
    }

    fn mean(&self) -> Color {
        self.sums.map(|sum| ((sum + self.count / 2) / self.count) as u8)
    }

    fn error(&self, channel: usize) -> u64 {
        WEIGHTS[channel] * (self.squares[channel] - self.sums[channel].pow(2) / self.count)
    }
}

impl Palette {
    /// Has every colour exactly if there are no more than `size`.
    pub fn new(mut pixels: Vec<Color>, size: usize) -> Self {
        pixels.sort_unstable();
        let mut colors = counted(pixels.iter().copied());
        if colors.len() <= size {
            return Self::sorted(colors.into_iter().map(|(color, _)| color).collect());
        }
        if pixels.len() > MOST_SAMPLES {
            colors = counted(pixels.iter().copied().step_by(pixels.len().div_ceil(MOST_SAMPLES)));
        }
        let mut palette = Self::sorted(split(&mut colors, size));
        for _ in 0..ROUNDS {
            let mut groups = vec![Moments::default(); palette.0.len()];
            colors.iter().for_each(|&(color, count)| groups[palette.nearest(color)].add(color, count));
            palette = Self::sorted(groups.iter().filter(|group| group.count > 0).map(Moments::mean).collect());
        }
        palette
    }

    fn sorted(mut entries: Vec<Color>) -> Self {
        entries.sort_unstable_by_key(|entry| (entry[1], *entry));
        Self(entries)
    }

    pub fn nearest(&self, color: Color) -> usize {
        let error = |entry: &Color, channel: usize| {
            WEIGHTS[channel] * u64::from(entry[channel].abs_diff(color[channel])).pow(2)
        };
        let middle = self.0.partition_point(|entry| entry[1] < color[1]);
        let mut best = (u64::MAX, 0);
        let mut search = |indices: &mut dyn Iterator<Item = usize>| {
            for (index, entry) in indices.map(|index| (index, &self.0[index])) {
                if error(entry, 1) > best.0 {
                    break;
                }
                best = best.min((error(entry, 0) + error(entry, 1) + error(entry, 2) + error(entry, 3), index));
            }
        };
        search(&mut (middle..self.0.len()));
        search(&mut (0..middle).rev());
        best.1
    }
}

/// Each of some sorted colours once, with how often it came.
fn counted(sorted: impl Iterator<Item = Color>) -> Vec<(Color, u64)> {
    let mut colors: Vec<(Color, u64)> = Vec::new();
    for color in sorted {
        match colors.last_mut() {
            Some((last, count)) if *last == color => *count += 1,
            _ => colors.push((color, 1)),
        }
    }
    colors
}

fn split(colors: &mut [(Color, u64)], size: usize) -> Vec<Color> {
    let mut groups = vec![(0..colors.len(), Moments::of(colors))];
    while groups.len() < size {
        let splittable = (0..groups.len()).filter(|&group| groups[group].0.len() > 1);
        let Some(worst) =
            splittable.max_by_key(|&group| (0..4).map(|channel| groups[group].1.error(channel)).sum::<u64>())
        else {
            break;
        };
        let (range, moments) = groups.swap_remove(worst);
        let own = &mut colors[range.clone()];
        let channel = (0..4).max_by_key(|&channel| moments.error(channel)).unwrap_or(0);
        own.sort_unstable_by_key(|(color, _)| (color[channel], *color));
        let below_mean =
            own.partition_point(|(color, _)| u64::from(color[channel]) * moments.count <= moments.sums[channel]);
        let cut = range.start + below_mean.clamp(1, own.len() - 1);
        groups.extend([range.start..cut, cut..range.end].map(|half| (half.clone(), Moments::of(&colors[half]))));
    }
    groups.iter().map(|(_, moments)| moments.mean()).collect()
}
