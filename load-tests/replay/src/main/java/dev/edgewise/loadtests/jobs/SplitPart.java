package dev.edgewise.loadtests.jobs;

import java.math.BigDecimal;

/** The parts of a ratio, in the words of the reports. */
enum SplitPart {
  RUNNING("running", "nothing is lost, so only faster servers would help"),
  QUEUEING(
      "queueing",
      "jobs wait although their sizes are known; add slots or a cloud tier, or choose a policy that queues less"),
  TRANSFER("transfer", "jobs run far from their homes; add slots where they are submitted"),
  MISJUDGED_SIZE(
      "misjudged size",
      "exact sizes would save this; give estimates, or kinds that tell short jobs from long ones"),
  OVERHEAD(
      "overhead",
      "live jobs took longer than their replay; look for overloaded machines, slow disks and large inputs, and batch very short jobs");

  private final String title;
  private final String advice;

  SplitPart(String title, String advice) {
    this.title = title;
    this.advice = advice;
  }

  String title() {
    return title;
  }

  BigDecimal of(RatioSplit.Parts parts) {
    return switch (this) {
      case RUNNING -> parts.running();
      case QUEUEING -> parts.queueing();
      case TRANSFER -> parts.transfer();
      case MISJUDGED_SIZE -> parts.misjudgedSize();
      case OVERHEAD -> parts.overhead();
    };
  }

  String advice() {
    return advice;
  }
}
