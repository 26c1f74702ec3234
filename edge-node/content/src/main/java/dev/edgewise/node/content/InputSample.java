package dev.edgewise.node.content;

import dev.edgewise.api.JobInput;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * The inputs that a quote prices, since it cannot afford thousands on every node.
 *
 * @param exact the largest, which count once
 * @param typical an even spread of the rest
 * @param scale how many inputs each typical one stands for
 */
record InputSample(List<JobInput> exact, List<JobInput> typical, double scale) {
  static final int MAX_PRICED = 256;

  private record Sized(JobInput input, long bytes) {}

  /** Samples a list of more than {@link #MAX_PRICED} inputs. */
  static InputSample of(List<JobInput> inputs, ToLongFunction<JobInput> size) {
    List<JobInput> largestFirst =
        inputs.stream()
            .map(input -> new Sized(input, size.applyAsLong(input)))
            .sorted(Comparator.comparingLong(Sized::bytes).reversed())
            .map(Sized::input)
            .toList();
    int half = MAX_PRICED / 2;
    double scale = (double) (inputs.size() - half) / half;
    List<JobInput> typical = new ArrayList<>();
    for (int n = 0; n < half; n++) {
      typical.add(largestFirst.get(half + (int) ((n + 0.5) * scale)));
    }
    return new InputSample(List.copyOf(largestFirst.subList(0, half)), typical, scale);
  }
}
