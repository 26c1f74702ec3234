package dev.edgewise.learning.uplink;

/** A controller that scores each possible transmission and takes the lowest. Idling scores 0. */
abstract class Scoring implements Controller {
  final Pico pico;

  Scoring(Pico pico) {
    this.pico = pico;
  }

  abstract double localScore(int user, int queue, int packets);

  abstract double jointScore(int user, int queue, int packets, int backhaul);

  /** Ties go to idling, then to local decoding, then to the first user. */
  @Override
  public final Offer offer(Report report) {
    Grant local = Grant.IDLE;
    Grant joint = Grant.IDLE;
    double bestLocal = 0;
    double bestJoint = 0;
    for (int user = 0; user < pico.users(); user++) {
      Report.User seen = report.users().get(user);
      int decoded = Math.min(seen.queue(), seen.local());
      double score = localScore(user, seen.queue(), decoded);
      if (score < bestLocal) {
        bestLocal = score;
        local = new Grant(Grant.Mode.LOCAL, user, decoded);
      }
      int forwarded = pico.forwarded(seen.queue(), seen.joint(), report.backhaul());
      score = jointScore(user, seen.queue(), forwarded, report.backhaul());
      if (score < bestJoint) {
        bestJoint = score;
        joint = new Grant(Grant.Mode.JOINT, user, forwarded);
      }
    }
    return bestJoint < bestLocal
        ? new Offer(local, joint, bestLocal - bestJoint)
        : new Offer(local, local, 0);
  }
}
