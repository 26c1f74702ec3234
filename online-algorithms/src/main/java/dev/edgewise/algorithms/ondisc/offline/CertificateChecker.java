package dev.edgewise.algorithms.ondisc.offline;

import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.offline.Certificate.Span;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Works out the lower bound that a certificate proves. It shares no code with the search. */
public final class CertificateChecker {
  /*
   * Let every job buy the server time it needs, ignoring all others, so as to minimise its weighted
   * response time plus its bill. A job buys on one server, takes each tick at most once, and pays
   * its price once for each of its cpus. A real schedule offers each job one such purchase, and sells
   * no moment more often than the server has slots. So its cost is at least the sum of the jobs'
   * minima, less the price of all slots' time. Arithmetic is in unbounded integers.
   */
  private final BigInteger scale;

  /** For each server, the price from each time on. */
  private final List<NavigableMap<Long, Long>> prices = new ArrayList<>();

  private BigInteger priceOfAllTime = BigInteger.ZERO;

  private CertificateChecker(List<Server> servers, Certificate certificate) {
    scale = BigInteger.valueOf(certificate.scale());
    for (int server = 0; server < servers.size(); server++) {
      prices.add(new TreeMap<>(Map.of(0L, 0L)));
    }
    for (Span span : certificate.spans()) {
      if (span.server() >= servers.size() || !servers.get(span.server()).queue()) {
        throw new IllegalArgumentException(
            "server " + span.server() + " is not an edge server of this instance");
      }
      NavigableMap<Long, Long> timeline = prices.get(span.server());
      if (span.start() < timeline.lastKey()) {
        throw new IllegalArgumentException(
            "the spans of server %d overlap or are out of order at %d"
                .formatted(span.server(), span.start()));
      }
      timeline.put(span.start(), span.price());
      timeline.put(span.end(), 0L);
      BigInteger slots = BigInteger.valueOf(servers.get(span.server()).slots());
      priceOfAllTime =
          priceOfAllTime.add(times(span.price(), span.end() - span.start()).multiply(slots));
    }
  }

  /**
   * A cost that no schedule at speed 1 can beat, if a job stays on the server where it starts. It
   * may resume on any of that server's slots.
   *
   * @param progress gets the number of jobs checked so far
   * @throws IllegalArgumentException if the certificate does not fit the instance's servers
   */
  public static long lowerBound(Instance instance, Certificate certificate, IntConsumer progress) {
    CertificateChecker checker = new CertificateChecker(instance.servers(), certificate);
    BigInteger total = checker.priceOfAllTime.negate();
    int checked = 0;
    for (Job job : instance.jobs()) {
      total = total.add(checker.leastOutlay(job));
      progress.accept(++checked);
    }
    // A cost in whole ticks is a whole number, so the bound may be rounded up.
    BigInteger roundedUp = total.add(checker.scale).subtract(BigInteger.ONE).divide(checker.scale);
    return roundedUp.max(BigInteger.ZERO).longValueExact();
  }

  private BigInteger leastOutlay(Job job) {
    BigInteger least = null;
    for (int server = 0; server < prices.size(); server++) {
      if (job.runsOn(server)) {
        least = leastOutlay(job, server, least);
      }
    }
    return requireNonNull(least);
  }

  /** The lesser of {@code toBeat} and the job's least outlay on this server. */
  private BigInteger leastOutlay(Job job, int server, @Nullable BigInteger toBeat) {
    NavigableMap<Long, Long> timeline = prices.get(server);
    BigInteger costPerTick = scale.multiply(BigInteger.valueOf(job.weight()));
    BigInteger cpus = BigInteger.valueOf(job.description().cpus());
    // Prices are whole, so rounding down changes no comparison with a difference of two.
    long patience =
        costPerTick.divide(cpus).min(BigInteger.valueOf(Long.MAX_VALUE)).longValueExact();
    Basket basket = new Basket(job.processing().on(server));
    BigInteger least = toBeat;
    long time = job.arrival(server);
    long price = requireNonNull(timeline.floorEntry(time)).getValue();
    Iterator<Map.Entry<Long, Long>> changes = timeline.tailMap(time, false).entrySet().iterator();
    while (least == null
        || waitingCost(job, server, Math.addExact(time, basket.missing)).compareTo(least) < 0) {
      Map.Entry<Long, Long> change = changes.hasNext() ? changes.next() : null;
      long length = change == null ? Long.MAX_VALUE : change.getKey() - time;
      // Ending a tick later pays only while it saves more than that tick's waiting costs.
      long worthwhile = basket.buy(price, length, patience);
      if (basket.missing == 0) {
        BigInteger outlay =
            waitingCost(job, server, Math.addExact(time, worthwhile))
                .add(basket.bill.multiply(cpus));
        least = least == null ? outlay : least.min(outlay);
      }
      if (change == null) {
        break;
      }
      basket.buy(price, length - worthwhile, 0);
      time = change.getKey();
      price = change.getValue();
    }
    return requireNonNull(least);
  }

  private BigInteger waitingCost(Job job, int server, long end) {
    long response = Math.addExact(end - job.release(), job.download().on(server));
    return times(job.weight(), response).multiply(scale);
  }

  private static BigInteger times(long a, long b) {
    return BigInteger.valueOf(a).multiply(BigInteger.valueOf(b));
  }

  /** The cheapest ticks seen so far, up to the number a job needs. */
  private static final class Basket {
    private final NavigableMap<Long, Long> ticksByPrice = new TreeMap<>();
    long missing;
    BigInteger bill = BigInteger.ZERO;

    Basket(long needed) {
      missing = needed;
    }

    /**
     * Fills up, then swaps out ticks that cost over {@code margin} more. Returns the ticks bought.
     */
    long buy(long price, long available, long margin) {
      long bought = Math.min(missing, available);
      missing -= bought;
      while (bought < available
          && !ticksByPrice.isEmpty()
          && ticksByPrice.lastKey() - price > margin) {
        Map.Entry<Long, Long> dearest = ticksByPrice.pollLastEntry();
        long swapped = Math.min(dearest.getValue(), available - bought);
        if (swapped < dearest.getValue()) {
          ticksByPrice.put(dearest.getKey(), dearest.getValue() - swapped);
        }
        bill = bill.subtract(times(dearest.getKey(), swapped));
        bought += swapped;
      }
      if (bought > 0) {
        ticksByPrice.merge(price, bought, Long::sum);
        bill = bill.add(times(price, bought));
      }
      return bought;
    }
  }
}
