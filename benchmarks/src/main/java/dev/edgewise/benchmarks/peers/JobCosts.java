package dev.edgewise.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** Counts what a system's processes and this client use while they run jobs. */
final class JobCosts implements AutoCloseable {
  private static final String EVENTS =
      "task-clock,raw_syscalls:sys_enter,syscalls:sys_enter_fsync,syscalls:sys_enter_fdatasync";

  private static final int MOST_TRIES = 20;

  /** What was used. Allocation is that of the JVMs alone. */
  record Used(double processorMicros, double systemCalls, double syncs, long allocatedBytes) {}

  private final List<ProcessHandle> processes;
  private final List<JMXConnector> jvms = new ArrayList<>();

  JobCosts(List<ProcessHandle> processes) throws IOException {
    this.processes = processes;
    for (ProcessHandle process : processes) {
      if (process.info().command().orElse("").endsWith("/java")) {
        jvms.add(connect(process));
      }
    }
  }

  @SuppressWarnings("BanJNDI") // The address is that of a JVM which this benchmark has started.
  private static JMXConnector connect(ProcessHandle process) throws IOException {
    try {
      VirtualMachine jvm = VirtualMachine.attach(String.valueOf(process.pid()));
      try {
        return JMXConnectorFactory.connect(new JMXServiceURL(jvm.startLocalManagementAgent()));
      } finally {
        jvm.detach();
      }
    } catch (AttachNotSupportedException e) {
      throw new IOException(e);
    }
  }

  /** Counts from now on, also in the threads and processes that start meanwhile. */
  Count begin() throws IOException {
    long allocated = allocatedBytes();
    String pids =
        Stream.concat(Stream.of(ProcessHandle.current()), processes.stream())
            .map(process -> String.valueOf(process.pid()))
            .collect(joining(","));
    // It counts for as long as the shell runs, which is until its input closes.
    ProcessBuilder counter =
        new ProcessBuilder(
                "perf", "stat", "-x,", "-e", EVENTS, "-p", pids, "sh", "-c", "echo ready; read _")
            .redirectErrorStream(true);
    // It gives up if a thread ends while it attaches.
    for (int tries = 0; tries < MOST_TRIES; tries++) {
      Process perf = counter.start();
      BufferedReader report = perf.inputReader(UTF_8);
      if (report.lines().anyMatch("ready"::equals)) {
        return new Count(perf, report, allocated);
      }
    }
    throw new IOException("perf cannot count " + EVENTS + " in the processes " + pids);
  }

  /** A count under way. */
  final class Count {
    private final Process perf;
    private final BufferedReader report;
    private final long allocatedBefore;

    private Count(Process perf, BufferedReader report, long allocatedBefore) {
      this.perf = perf;
      this.report = report;
      this.allocatedBefore = allocatedBefore;
    }

    Used end() throws IOException {
      perf.getOutputStream().close();
      // A line for each event, in their order. The first is in milliseconds.
      double[] counts =
          report
              .lines()
              .filter(line -> line.matches("[\\d.]+,.*"))
              .mapToDouble(line -> Double.parseDouble(line.substring(0, line.indexOf(','))))
              .toArray();
      if (counts.length != 4) {
        throw new IOException("perf could not count all of " + EVENTS);
      }
      return new Used(
          counts[0] * 1_000, counts[1], counts[2] + counts[3], allocatedBytes() - allocatedBefore);
    }
  }

  private long allocatedBytes() throws IOException {
    long total = allocatedBytes(ManagementFactory.getPlatformMBeanServer());
    for (JMXConnector jvm : jvms) {
      total += allocatedBytes(jvm.getMBeanServerConnection());
    }
    return total;
  }

  private static long allocatedBytes(MBeanServerConnection jvm) throws IOException {
    try {
      return (Long)
          jvm.getAttribute(
              new ObjectName(ManagementFactory.THREAD_MXBEAN_NAME), "TotalThreadAllocatedBytes");
    } catch (JMException e) {
      throw new IOException("counting allocation needs Java 17.0.9 or later", e);
    }
  }

  @Override
  public void close() throws IOException {
    for (JMXConnector jvm : jvms) {
      jvm.close();
    }
  }
}
