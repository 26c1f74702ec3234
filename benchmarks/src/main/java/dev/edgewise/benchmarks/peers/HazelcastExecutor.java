package dev.edgewise.benchmarks.peers;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.durableexecutor.DurableExecutorService;
import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.IdentifiedDataSerializable;
import dev.edgewise.loadtests.load.LoadTarget;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Three members with a durable executor, and a client that sends each task straight to its owner.
 */
final class HazelcastExecutor implements ComparedScheduler {
  private static final String NAME = "jobs";
  private static final int FACTORY = 1;

  private final Processes members = new Processes();
  private final HazelcastInstance client;
  // Submitting blocks until the task has its backup.
  private final ExecutorService submitters = Executors.newFixedThreadPool(Contender.IN_FLIGHT);

  /** In Hazelcast's fastest serialization. */
  private static final class Task implements Callable<Boolean>, IdentifiedDataSerializable {
    private long micros;

    Task(long micros) {
      this.micros = micros;
    }

    @Override
    public Boolean call() throws InterruptedException {
      TimeUnit.MICROSECONDS.sleep(micros);
      return true;
    }

    @Override
    public int getFactoryId() {
      return FACTORY;
    }

    @Override
    public int getClassId() {
      return 1;
    }

    @Override
    public void writeData(ObjectDataOutput out) throws IOException {
      out.writeLong(micros);
    }

    @Override
    public void readData(ObjectDataInput in) throws IOException {
      micros = in.readLong();
    }
  }

  HazelcastExecutor(int slots) throws IOException {
    for (int member = 0; member < NODES; member++) {
      members.startJvm(HazelcastExecutor.class, String.valueOf(slots));
    }
    ClientConfig config = new ClientConfig().setProperty("hazelcast.logging.type", "none");
    config.getNetworkConfig().addAddress("127.0.0.1").getAutoDetectionConfig().setEnabled(false);
    client = HazelcastClient.newHazelcastClient(config);
  }

  /** Returns the settings of a member that contacts nothing else. */
  static Config onLoopback() {
    Config config =
        new Config()
            .setProperty("hazelcast.logging.type", "none")
            .setProperty("hazelcast.phone.home.enabled", "false")
            .setProperty("hazelcast.socket.bind.any", "false")
            .setProperty("hazelcast.wait.seconds.before.join", "0");
    config.getNetworkConfig().getInterfaces().setEnabled(true).addInterface("127.0.0.1");
    JoinConfig join = config.getNetworkConfig().getJoin();
    join.getMulticastConfig().setEnabled(false);
    join.getAutoDetectionConfig().setEnabled(false);
    join.getTcpIpConfig().setEnabled(true).addMember("127.0.0.1");
    return config;
  }

  /** Runs a member until its standard input closes. */
  public static void main(String[] arguments) throws IOException {
    Config config = onLoopback();
    config.getDurableExecutorConfig(NAME).setPoolSize(Integer.parseInt(arguments[0]));
    config.getSerializationConfig().addDataSerializableFactory(FACTORY, type -> new Task(0));
    HazelcastInstance member = Hazelcast.newHazelcastInstance(config);
    System.out.println("ready");
    System.in.transferTo(OutputStream.nullOutputStream());
    member.getLifecycleService().terminate();
  }

  @Override
  public LoadTarget target(Work work) {
    DurableExecutorService executor = client.getDurableExecutorService(NAME);
    return (index, job) ->
        CompletableFuture.completedFuture(new Task(job.workMicros()))
            .thenComposeAsync(executor::submit, submitters);
  }

  @Override
  public List<ProcessHandle> processes() {
    return members.all();
  }

  @Override
  public void close() {
    submitters.shutdownNow();
    client.shutdown();
    members.close();
  }
}
