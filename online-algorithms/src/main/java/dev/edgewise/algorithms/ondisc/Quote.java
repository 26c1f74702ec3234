package dev.edgewise.algorithms.ondisc;

/**
 * What sending a job to one server would cost, if no further job came. Times are in the host's
 * unit, and sums saturate at {@link Long#MAX_VALUE}.
 *
 * @param weight the job's weight
 * @param upload its time on the way to the server
 * @param waiting its time on the server while others run
 * @param run its own running time
 * @param download its result's time on the way back
 * @param delayToOthers what it adds to the weighted response time of the server's other jobs
 * @param backlog all unfinished work on the server, which is what the baselines look at
 * @param surcharge any other cost, such as a cloud's price, in units of weighted response time
 */
public record Quote(
    long weight,
    long upload,
    long waiting,
    long run,
    long download,
    long delayToOthers,
    long backlog,
    long surcharge) {
  public Quote(
      long weight,
      long upload,
      long waiting,
      long run,
      long download,
      long delayToOthers,
      long backlog) {
    this(weight, upload, waiting, run, download, delayToOthers, backlog, 0);
  }

  /** The same quote with this surcharge. */
  public Quote charging(long amount) {
    return new Quote(weight, upload, waiting, run, download, delayToOthers, backlog, amount);
  }

  /** The quote of a server where nothing waits: an idle one, or a cloud. */
  public static Quote alone(Demand demand) {
    return of(demand, 0, 0, 0);
  }

  static Quote of(Demand demand, long waiting, long delayToOthers, long backlog) {
    return new Quote(
        demand.weight(),
        demand.upload(),
        waiting,
        demand.work(),
        demand.download(),
        delayToOthers,
        backlog);
  }

  /** The time from dispatch until the result is back. */
  public long responseTime() {
    return Saturating.add(Saturating.add(upload, download), Saturating.add(waiting, run));
  }

  /** What the job adds to the total weighted response time. */
  public long cost() {
    return Saturating.add(
        Saturating.multiply(weight, responseTime()), Saturating.add(delayToOthers, surcharge));
  }
}
