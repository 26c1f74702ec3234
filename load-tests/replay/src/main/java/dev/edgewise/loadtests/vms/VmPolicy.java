package dev.edgewise.loadtests.vms;

import dev.edgewise.learning.consolidation.Cluster;
import dev.edgewise.learning.consolidation.MadVm;
import dev.edgewise.learning.consolidation.Policy;
import dev.edgewise.learning.consolidation.StaticPacking;
import dev.edgewise.learning.consolidation.Threshold;

/** The consolidation policies by name. */
public enum VmPolicy {
  MADVM,
  STATIC,
  THRESHOLD;

  Policy create(Cluster cluster) {
    return switch (this) {
      case MADVM -> new MadVm(cluster);
      case STATIC -> new StaticPacking();
      case THRESHOLD -> new Threshold(cluster);
    };
  }
}
