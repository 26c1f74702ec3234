package dev.edgewise.loadtests.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.DataFiles;
import dev.edgewise.tables.input.Lines;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the formats that give only a key for each request. */
final class RequestReaders {
  private static final Pattern BLOCK = Pattern.compile("-?\\d{1,18}");
  private static final Pattern TEXT_OF_NUMBERS = Pattern.compile("[\\d\\s*#]{8,}");
  private static final int SAMPLED_BYTES = 64;

  /** Client, identity, user, [time], "request" and status; the rest varies between servers. */
  private static final Pattern LOG_LINE =
      Pattern.compile(
          "[^\\[\"]*+\\[[^\\]]++]\\s++\"((?:[^\"\\\\]++|\\\\.)*+)\"\\s++(?:\\d{3}|-)(?:\\s.*)?");

  private static final Pattern REQUEST = Pattern.compile("[A-Z-]+ (.+?)(?: HTTP/[\\d.]+)?");

  private RequestReaders() {}

  static void lirs(Path file, RequestCollector collector) {
    Lines.read(
        file,
        (number, line) -> {
          String text = line.strip();
          if (text.equals("*")) {
            collector.skip("a marker line");
          } else if (BLOCK.matcher(text).matches()) {
            collector.addAtRandomCache(Long.toString(Long.parseLong(text)));
          } else if (!text.startsWith("# ")) {
            throw BadInputException.at(
                file, number, "expected one block number, not " + BadInputException.quote(text));
          }
        });
  }

  static void cache2k(Path file, RequestCollector collector) {
    long requests = 0;
    try (InputStream in = new BufferedInputStream(DataFiles.open(file))) {
      // Any bytes are valid keys, so a text trace would be misread in silence.
      in.mark(SAMPLED_BYTES);
      if (TEXT_OF_NUMBERS.matcher(new String(in.readNBytes(SAMPLED_BYTES), UTF_8)).matches()) {
        throw new BadInputException(
            file + ": holds numbers as text, and cache2k is binary; try --format lirs");
      }
      in.reset();
      for (byte[] key = in.readNBytes(Integer.BYTES);
          key.length > 0;
          key = in.readNBytes(Integer.BYTES)) {
        if (key.length < Integer.BYTES) {
          throw new BadInputException(
              "%s, request %d: the file ends within a four-byte key".formatted(file, requests));
        }
        collector.addAtRandomCache(Integer.toString(ByteBuffer.wrap(key).getInt()));
        requests++;
      }
    } catch (IOException failure) {
      throw new BadInputException(
          "%s, request %d: %s".formatted(file, requests, BadInputException.describe(failure)),
          failure);
    }
  }

  /** The key is the URL as logged, query included, whatever the method and status. */
  static void commonLog(Path file, RequestCollector collector) {
    Lines.read(
        file,
        (number, line) -> {
          if (line.startsWith("#")) {
            return;
          }
          Matcher entry = LOG_LINE.matcher(line.strip());
          if (!entry.matches()) {
            throw BadInputException.at(
                file,
                number,
                "expected a log entry like: client - - [time] \"GET /path HTTP/1.1\" 200 512");
          }
          Matcher request = REQUEST.matcher(entry.group(1));
          if (request.matches()) {
            collector.addAtRandomCache(request.group(1));
          } else {
            collector.skip("the request names no URL");
          }
        });
  }
}
