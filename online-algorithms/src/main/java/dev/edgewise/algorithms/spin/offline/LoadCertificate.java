package dev.edgewise.algorithms.spin.offline;

import dev.edgewise.algorithms.spin.DeviceSet;
import java.math.BigInteger;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/**
 * A proof that no schedule ends before {@code from + length}. It needs no solver to check.
 *
 * <p>Suppose that one did. The jobs released at or after {@code from} would then all run within L =
 * length - 1, each on a placement no longer than L. Charge each device's weight for each unit of
 * time that it is in use. The devices can earn at most L times the sum of their weights. So it is
 * enough that some job has no such placement, or that their cheapest ones cost more than that.
 *
 * @param weights by device
 */
public record LoadCertificate(long from, long length, List<Long> weights) {
  public long bound() {
    return from + length;
  }

  /** Checks the proof in exact arithmetic, sharing no code with the search that found it. */
  public boolean holdsFor(GangInstance instance) {
    if (length < 1
        || weights.size() != instance.devices()
        || weights.stream().anyMatch(weight -> weight < 0)) {
      return false;
    }
    long[] weightOf = weights.stream().mapToLong(weight -> weight).toArray();
    BigInteger charged = BigInteger.ZERO;
    for (GangJob job : instance.jobs()) {
      if (job.release() >= from) {
        OptionalLong cheapest = cheapest(job, weightOf);
        if (cheapest.isEmpty()) {
          return true;
        }
        charged = charged.add(BigInteger.valueOf(cheapest.getAsLong()));
      }
    }
    BigInteger allWeights =
        weights.stream().map(BigInteger::valueOf).reduce(BigInteger.ZERO, BigInteger::add);
    return charged.compareTo(allWeights.multiply(BigInteger.valueOf(length - 1))) > 0;
  }

  private OptionalLong cheapest(GangJob job, long[] weightOf) {
    return IntStream.range(0, job.sets().size())
        .filter(placement -> job.actual(placement) < length)
        .mapToLong(
            placement ->
                Math.multiplyExact(
                    job.actual(placement), weight(job.sets().get(placement), weightOf)))
        .min();
  }

  private static long weight(DeviceSet devices, long[] weightOf) {
    long weight = 0;
    for (int position = 0; position < devices.size(); position++) {
      weight = Math.addExact(weight, weightOf[devices.get(position)]);
    }
    return weight;
  }
}
