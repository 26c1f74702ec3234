package dev.edgewise.benchmarks.peers;

import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import dev.edgewise.loadtests.load.LoadTarget;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.eventbus.Message;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

/**
 * The least that a durable job can cost: one round trip on a clustered event bus without TLS, to a
 * process that answers once the message is synced. Messages that come during a sync share the next.
 */
final class BusFloor implements ComparedScheduler {
  private static final String ADDRESS = "floor";
  private static final int MESSAGE_BYTES = 256;
  private static final int FILE_BYTES = 4 << 20;

  private final Processes server = new Processes();
  private final HazelcastInstance member;
  private final Vertx vertx;

  BusFloor() throws IOException {
    server.startJvm(BusFloor.class, server.directory().resolve("log").toString());
    member = join();
    vertx = cluster(member);
  }

  /** Serves until its standard input closes. */
  public static void main(String[] arguments) throws IOException {
    // Written once before, so that no sync has a new length to record.
    FileChannel file =
        FileChannel.open(
            Files.write(Path.of(arguments[0]), new byte[FILE_BYTES]), StandardOpenOption.WRITE);
    file.force(true);
    BlockingQueue<Message<byte[]>> unsynced = new ArrayBlockingQueue<>(Contender.IN_FLIGHT);
    cluster(join()).eventBus().<byte[]>consumer(ADDRESS, unsynced::add).completion().await();
    new Thread(() -> commit(unsynced, file), "floor-sync").start();
    System.out.println("ready");
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }

  private static void commit(BlockingQueue<Message<byte[]>> unsynced, FileChannel file) {
    ByteBuffer bytes = ByteBuffer.allocateDirect(Contender.IN_FLIGHT * MESSAGE_BYTES);
    try {
      for (long position = 0; ; position %= FILE_BYTES - bytes.capacity()) {
        List<Message<byte[]>> batch = new ArrayList<>(List.of(unsynced.take()));
        unsynced.drainTo(batch);
        bytes.clear();
        batch.forEach(message -> bytes.put(message.body()));
        position += file.write(bytes.flip(), position);
        file.force(false);
        batch.forEach(message -> message.reply(message.body()));
      }
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static HazelcastInstance join() {
    Config config = HazelcastExecutor.onLoopback().setClusterName(ADDRESS);
    config.getNetworkConfig().setPort(5801);
    config.getMemberAttributeConfig().setAttribute("__vertx.nodeId", UUID.randomUUID().toString());
    return Hazelcast.newHazelcastInstance(config);
  }

  private static Vertx cluster(HazelcastInstance member) {
    VertxOptions options = new VertxOptions();
    options.getEventBusOptions().setHost("127.0.0.1");
    return Vertx.builder()
        .with(options)
        .withClusterManager(new HazelcastClusterManager(member))
        .buildClustered()
        .await();
  }

  @Override
  public LoadTarget target(Work work) {
    return (index, job) ->
        vertx.eventBus().request(ADDRESS, new byte[MESSAGE_BYTES]).toCompletionStage();
  }

  @Override
  public List<ProcessHandle> processes() {
    return server.all();
  }

  @Override
  public void close() {
    vertx.close().await();
    member.getLifecycleService().terminate();
    server.close();
  }
}
