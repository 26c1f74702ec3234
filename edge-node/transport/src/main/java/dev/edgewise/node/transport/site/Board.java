package dev.edgewise.node.transport.site;

import com.hazelcast.core.EntryEvent;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.map.listener.EntryAddedListener;
import com.hazelcast.map.listener.EntryUpdatedListener;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.support.DaemonThreads;
import dev.edgewise.node.transport.trust.SiteKey;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One kind of encrypted entry from each node of the site, in a Hazelcast map. Every node rewrites
 * its own every few seconds, so nothing here needs a backup or a merge.
 */
public final class Board<T> implements AutoCloseable {
  static final String MAP = "edgewise.board";

  static final int TIME_TO_LIVE_SECONDS = 10;

  private static final Logger LOG = LoggerFactory.getLogger(Board.class);
  private static final long REREAD_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Future<HazelcastInstance> member;
  private final SiteKey key;
  private final String name;
  private final Class<T> type;
  private final String self;
  private volatile Consumer<T> listener = entry -> {};
  private final BlockingQueue<T> newest = new ArrayBlockingQueue<>(1);

  // Its own thread, because any Hazelcast call can stall while a member is frozen.
  private final Thread thread = DaemonThreads.named("edgewise-board").newThread(this::run);

  /** Nothing is written or read until there is a member. */
  Board(Future<HazelcastInstance> member, String self, SiteKey key, String name, Class<T> type) {
    this.member = member;
    this.name = name;
    this.type = type;
    this.self = self;
    this.key = key;
  }

  /**
   * Begins to write and read. The reader is called on any thread, with old and repeated entries
   * too.
   */
  public void start(Consumer<T> reader) {
    listener = reader;

    thread.start();
  }

  /** Replaces this node's entry, and any that is still waiting to be written. Never blocks. */
  public void publish(T entry) {
    newest.clear();
    newest.add(entry);
  }

  private void run() {
    boolean listening = false;
    long rereadAt = System.nanoTime();
    while (!thread.isInterrupted()) {
      try {
        HazelcastInstance hazelcast = member.get();
        T entry = newest.take();
        IMap<Object, Object> map = hazelcast.getMap(name);
        if (!listening) {
          map.addEntryListener(new Changes(), true);
          listening = true;
        }
        map.set(self, key.encrypt(Codec.encode(entry), associatedData(self)));
        // Events are lost while members come and go.
        if (System.nanoTime() - rereadAt >= 0) {
          rereadAt = System.nanoTime() + REREAD_NANOS;
          for (var entries = map.entrySet().iterator(); entries.hasNext(); ) {
            read(entries::next);
          }
        }
      } catch (InterruptedException | ExecutionException e) {
        return;
      } catch (RuntimeException e) {
        LOG.debug("The board is out of reach; the next entry will try again", e);
      }
    }
  }

  // A supplier, because Hazelcast deserializes an entry only when it is asked for.
  private void read(Supplier<Map.Entry<Object, Object>> source) {
    try {
      Map.Entry<Object, Object> entry = source.get();
      if (entry.getKey() instanceof String writer && entry.getValue() instanceof byte[] bytes) {
        key.decrypt(bytes, associatedData(writer))
            .flatMap(plain -> Codec.tryDecode(plain, type))
            .ifPresent(listener);
      }
    } catch (HazelcastSerializationException refusedByTheFilter) {
      LOG.debug("Ignoring a board entry that no node of the site wrote", refusedByTheFilter);
    }
  }

  // So that an entry is void if it is copied to another board, or under another node's name.
  private String associatedData(String writer) {
    return name + "/" + writer;
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private final class Changes
      implements EntryAddedListener<Object, Object>, EntryUpdatedListener<Object, Object> {
    @Override
    public void entryAdded(EntryEvent<Object, Object> event) {
      entryUpdated(event);
    }

    @Override
    public void entryUpdated(EntryEvent<Object, Object> event) {
      if (!event.getMember().localMember()) {
        read(() -> Map.entry(event.getKey(), event.getValue()));
      }
    }
  }
}
