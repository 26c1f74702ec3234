package dev.edgewise.algorithms.ondisc.offline;

import dev.edgewise.algorithms.ondisc.model.Instance;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * Searches for the prices that prove the highest lower bound. The same instance gives the same
 * prices.
 */
public final class PriceSearch {
  /*
   * Subgradient ascent on the Lagrangian that CertificateChecker describes. In each round every job
   * buys its best time; oversold periods get dearer and unsold ones cheaper. Steps are relative to
   * each period's own price and length, so long idle periods and short busy ones converge at the same rate.
   *
   * Effort is counted in steps and never in seconds. Floating point is safe here because any prices
   * are valid, and the bound that is reported comes from the checker.
   */
  private static final long PRICE_SCALE = 1000;
  private static final List<Double> OPENING_SHARES = List.of(0.0, 0.25, 0.5, 0.75, 1.0);
  private static final double FIRST_STEP = 0.15;
  private static final double LAST_STEP = 0.003;
  private static final double MOMENTUM = 0.8;
  private static final double MAX_OVERSOLD = 10;

  /** Lets a price leave zero: steps act as if it were higher by this share of the mean weight. */
  private static final double PRICE_OFFSET = 0.3;

  /** A bound this near a real schedule's cost has nothing left to gain. */
  private static final double CLOSE_ENOUGH = 0.9995;

  private static final int MAX_ROUNDS = 400;
  private static final long MAX_PERIODS = 2_000_000;
  private static final long STEPS_PER_JOB = 10_000;
  private static final long VISITS_PER_JOB = 50;

  /** Smaller instances get the effort of one this large. */
  private static final int LEAST_JOBS_BUDGETED = 80_000;

  private static final int LEAST_JOBS_BUDGETED_WHEN_QUICK = 1_000;

  private final Instance instance;
  private final ReferenceSchedule reference;
  private final long stepBudget;
  private final List<Timeline> timelines = new ArrayList<>();
  private final PurchaseSearch purchases = new PurchaseSearch(timelines);
  private List<double[]> bestPrices = List.of();
  private double bestBound = Double.NEGATIVE_INFINITY;

  private PriceSearch(Instance instance, int leastJobsBudgeted, IntConsumer progress) {
    this.instance = instance;
    this.reference = new ReferenceSchedule(instance, released -> progress.accept(0));
    long jobs = Math.max(leastJobsBudgeted, instance.jobs().size());
    this.stepBudget = jobs * STEPS_PER_JOB;
    int servers = instance.servers().size();
    for (int server = 0; server < servers; server++) {
      timelines.add(
          reference.timeline(server, MAX_PERIODS / servers, jobs * VISITS_PER_JOB / servers));
    }
  }

  /**
   * The best prices found within a budget that grows linearly with the number of jobs.
   *
   * @param progress gets the percentage done
   */
  public static Certificate certify(Instance instance, IntConsumer progress) {
    return new PriceSearch(instance, LEAST_JOBS_BUDGETED, progress).search(progress);
  }

  /** The same with far less effort on a small instance, so the bound may be looser. */
  public static Certificate certifyQuickly(Instance instance) {
    IntConsumer unheard = percent -> {};
    return new PriceSearch(instance, LEAST_JOBS_BUDGETED_WHEN_QUICK, unheard).search(unheard);
  }

  private Certificate search(IntConsumer progress) {
    open();
    ascend(progress);
    return certificate();
  }

  /** Starts from the best multiple of what each tick is worth to the reference schedule. */
  private void open() {
    List<double[]> worth =
        IntStream.range(0, timelines.size())
            .mapToObj(server -> reference.weightAtStake(server, timelines.get(server)))
            .toList();
    for (double share : OPENING_SHARES) {
      setPrices(worth, share);
      sell();
    }
    setPrices(bestPrices, 1);
  }

  private void ascend(IntConsumer progress) {
    double offset =
        PRICE_OFFSET
            * instance.jobs().stream()
                .mapToDouble(PurchaseSearch::weightPerCpu)
                .average()
                .orElseThrow();
    List<double[]> trends =
        timelines.stream().map(timeline -> new double[timeline.pricedPeriods()]).toList();
    double done = 0;
    for (int round = 1; done < 1 && bestBound < CLOSE_ENOUGH * (double) reference.cost(); round++) {
      progress.accept((int) (100 * done));
      sell();
      double step = FIRST_STEP * StrictMath.pow(LAST_STEP / FIRST_STEP, done);
      for (int server = 0; server < timelines.size(); server++) {
        reprice(timelines.get(server), trends.get(server), step, offset);
      }
      done =
          Math.max((double) round / MAX_ROUNDS, (double) purchases.steps() / (double) stepBudget);
    }
  }

  private static void reprice(Timeline timeline, double[] trend, double step, double offset) {
    for (int period = 0; period < trend.length; period++) {
      double oversold = timeline.sold[period] / (timeline.length(period) * timeline.capacity) - 1;
      trend[period] = MOMENTUM * trend[period] + (1 - MOMENTUM) * oversold;
      double price = timeline.prices[period];
      timeline.prices[period] =
          Math.max(0, price + step * (price + offset) * Math.min(trend[period], MAX_OVERSOLD));
    }
  }

  private void setPrices(List<double[]> prices, double factor) {
    for (int server = 0; server < timelines.size(); server++) {
      Timeline timeline = timelines.get(server);
      for (int period = 0; period < timeline.pricedPeriods(); period++) {
        timeline.prices[period] = factor * prices.get(server)[period];
      }
    }
  }

  /**
   * Lets every job buy at the present prices, and keeps those if their bound is the best so far.
   */
  private void sell() {
    double bound = 0;
    for (Timeline timeline : timelines) {
      Arrays.fill(timeline.sold, 0);
      bound -= timeline.priceOfAllTime();
    }
    for (int job = 0; job < instance.jobs().size(); job++) {
      bound += purchases.buy(instance.jobs().get(job), reference.serverOf(job));
    }
    if (bound > bestBound) {
      bestBound = bound;
      bestPrices = timelines.stream().map(timeline -> timeline.prices.clone()).toList();
    }
  }

  private Certificate certificate() {
    List<Certificate.Span> spans = new ArrayList<>();
    for (int server = 0; server < timelines.size(); server++) {
      Timeline timeline = timelines.get(server);
      for (int period = 0; period < timeline.pricedPeriods(); period++) {
        long price = Math.round(bestPrices.get(server)[period] * PRICE_SCALE);
        if (price > 0) {
          spans.add(
              new Certificate.Span(server, timeline.starts[period], timeline.end(period), price));
        }
      }
    }
    return new Certificate(PRICE_SCALE, spans);
  }
}
