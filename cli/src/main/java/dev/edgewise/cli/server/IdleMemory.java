package dev.edgewise.cli.server;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import dev.edgewise.node.support.DaemonThreads;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives back the memory that a start or a burst of work has left behind, once the process is idle.
 * Neither the collector nor the C library does that by itself. It is not for a node inside another
 * application, whose process is not ours to pause.
 */
final class IdleMemory {
  private static final Logger LOG = LoggerFactory.getLogger(IdleMemory.class);
  private static final Duration PERIOD = Duration.ofSeconds(2);
  private static final String LEAST_FREE = "MinHeapFreeRatio";
  private static final String MOST_FREE = "MaxHeapFreeRatio";

  private IdleMemory() {}

  static void watch() {
    DaemonThreads.named("edgewise-idle-memory").newThread(IdleMemory::run).start();
  }

  private static void run() {
    Runtime heap = Runtime.getRuntime();
    ShrinkRule rule = new ShrinkRule();
    try {
      Duration before = processorTime();
      while (true) {
        Thread.sleep(PERIOD.toMillis());
        double cores = (double) processorTime().minus(before).toNanos() / PERIOD.toNanos();
        if (rule.isDue(cores, heap.totalMemory(), heap.totalMemory() - heap.freeMemory())) {
          shrinkHeap();
          rule.shrunkTo(heap.totalMemory());
        }
        if (ShrinkRule.isIdle(cores) && Platform.isLinux()) {
          NativeLibrary.getProcess().getFunction("malloc_trim").invokeInt(new Object[] {0L});
        }
        before = processorTime();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException | LinkageError e) {
      LOG.debug("This JVM or C library cannot give memory back", e);
    }
  }

  /** The usual ratios return afterwards, so that the heap grows again as soon as there is work. */
  private static void shrinkHeap() {
    HotSpotDiagnosticMXBean jvm =
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    VMOption least = jvm.getVMOption(LEAST_FREE);
    VMOption most = jvm.getVMOption(MOST_FREE);
    jvm.setVMOption(LEAST_FREE, "0");
    jvm.setVMOption(MOST_FREE, "10");
    System.gc();
    jvm.setVMOption(MOST_FREE, most.getValue());
    jvm.setVMOption(LEAST_FREE, least.getValue());
  }

  private static Duration processorTime() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }
}
