package dev.edgewise.node.store;

import static java.util.Objects.requireNonNull;

import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.support.LocalFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The files in which a commit becomes durable, with one write and one sync. For one thread. */
final class CommitLog implements Closeable {
  /* An entry is its length, a CRC-32C of the rest, the commit's number, its two clock readings, and
   * its records, each behind its length. Four zero bytes follow the last entry.
   *
   * Two files take turns. One is written over from its start once the database has saved all that
   * it holds. Writing over blocks that exist spares the file system a sync of its own records. */

  static final List<String> NAMES = List.of("journal.log.0", "journal.log.1");

  private static final int SWITCH_AFTER_BYTES = 2 << 20;
  private static final int GROWTH_BYTES = 128 << 10;
  private static final int PREFIX_BYTES = 2 * Integer.BYTES;
  private static final int HEADER_BYTES = 3 * Long.BYTES;

  /** An entry whose checksum holds. */
  record Entry(ByteBuffer content) {
    long number() {
      return content.getLong(0);
    }

    /** Leaves out the records that cannot be read, and hands them to the table. */
    Commit decode(UnreadableTable unreadable) {
      ByteBuffer in = content.duplicate();
      long number = in.getLong();
      JournalClock.Reading time = new JournalClock.Reading(in.getLong(), in.getLong());
      List<JournalRecord> records = new ArrayList<>();
      while (in.hasRemaining()) {
        String name = "commit %d at byte %d".formatted(number, in.position());
        byte[] record = new byte[in.getInt()];
        in.get(record);
        unreadable
            .decode("record", name, record, bytes -> Codec.decode(bytes, JournalRecord.class))
            .ifPresent(records::add);
      }
      return new Commit(number, time, records, content.capacity());
    }
  }

  private FileChannel current;
  private FileChannel other;
  private long position;
  private long length;
  private long lastNumber;
  private long lastInOther;

  /** Begins with empty files, so the database must have saved every commit up to that number. */
  CommitLog(Path directory, long lastNumber) throws IOException {
    this.lastNumber = lastNumber;
    current = openEmpty(directory.resolve(NAMES.get(0)));
    other = openEmpty(directory.resolve(NAMES.get(1)));
    LocalFiles.sync(directory);
  }

  private static FileChannel openEmpty(Path file) throws IOException {
    FileChannel channel =
        FileChannel.open(
            Files.exists(file) ? file : LocalFiles.createPrivateFile(file),
            StandardOpenOption.WRITE);
    channel.truncate(0).force(true);
    return channel;
  }

  /** Reads the whole entries of both files by their numbers, also while a node writes them. */
  static Map<Long, Entry> read(Path directory) throws IOException {
    Map<Long, Entry> entries = new HashMap<>();
    for (String name : NAMES) {
      Path file = directory.resolve(name);
      ByteBuffer in = ByteBuffer.wrap(Files.exists(file) ? Files.readAllBytes(file) : new byte[0]);
      for (Entry entry = next(in); entry != null; entry = next(in)) {
        entries.put(entry.number(), entry);
      }
    }
    return entries;
  }

  /** Returns the entries that follow a commit, up to the first that is missing. */
  static List<Entry> after(long number, Map<Long, Entry> entries) {
    return LongStream.iterate(number + 1, entries::containsKey, next -> next + 1)
        .mapToObj(next -> requireNonNull(entries.get(next)))
        .toList();
  }

  private static @Nullable Entry next(ByteBuffer in) {
    if (in.remaining() < PREFIX_BYTES) {
      return null;
    }
    int size = in.getInt();
    int checksum = in.getInt();
    if (size < HEADER_BYTES || size > in.remaining()) {
      return null;
    }
    ByteBuffer content = in.slice(in.position(), size);
    in.position(in.position() + size);
    return checksum(content.duplicate()) == checksum ? new Entry(content) : null;
  }

  long lastNumber() {
    return lastNumber;
  }

  /**
   * Returns once the records are synced. After a failure, the next commit takes their place.
   *
   * @param saved the number of the last commit that the database has saved
   */
  Commit append(JournalClock.Reading time, List<JournalRecord> records, long saved)
      throws IOException {
    if (position >= SWITCH_AFTER_BYTES && lastInOther <= saved) {
      switchFiles();
    }
    List<byte[]> encoded = new ArrayList<>(records.size());
    int size = HEADER_BYTES;
    for (JournalRecord record : records) {
      byte[] bytes = Codec.encode(record);
      encoded.add(bytes);
      size += Integer.BYTES + bytes.length;
    }
    int marked = PREFIX_BYTES + size + Integer.BYTES;
    ByteBuffer entry =
        ByteBuffer.allocate(position + marked <= length ? marked : marked + GROWTH_BYTES);
    entry
        .putInt(size)
        .putInt(0)
        .putLong(lastNumber + 1)
        .putLong(time.clockMs())
        .putLong(time.wallMs());
    encoded.forEach(bytes -> entry.putInt(bytes.length).put(bytes));
    entry.putInt(Integer.BYTES, checksum(entry.slice(PREFIX_BYTES, size)));
    // In pieces, since the JDK keeps a native buffer as large as a thread's largest write.
    for (int done = 0; done < entry.capacity(); ) {
      done +=
          current.write(
              entry.slice(done, Math.min(GROWTH_BYTES, entry.capacity() - done)), position + done);
    }
    current.force(false);
    length = Math.max(length, position + entry.capacity());
    position += PREFIX_BYTES + size;
    return new Commit(++lastNumber, time, records, size);
  }

  private void switchFiles() throws IOException {
    FileChannel next = other.truncate(SWITCH_AFTER_BYTES + GROWTH_BYTES);
    length = next.size();
    other = current;
    current = next;
    lastInOther = lastNumber;
    position = 0;
  }

  private static int checksum(ByteBuffer content) {
    CRC32C crc = new CRC32C();
    crc.update(content);
    return (int) crc.getValue();
  }

  /** Gives the files' space back. The database must have saved every commit. */
  void empty() throws IOException {
    if (length > 0) {
      current.truncate(0);
      other.truncate(0);
      position = 0;
      length = 0;
    }
  }

  @Override
  public void close() throws IOException {
    try {
      current.close();
    } finally {
      other.close();
    }
  }
}
