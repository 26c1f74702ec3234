package org.example.words;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.JobContext;
import dev.edgewise.api.JobHandler;
import java.util.Map;
import java.util.StringTokenizer;

/** Counts the words in the lines of its payload. */
public final class WordCount implements JobHandler {
  @Override
  public String name() {
    return "word-count";
  }

  @Override
  public Object run(JobContext job) throws InterruptedException {
    int words = 0;
    for (JsonNode line : job.payload().path("lines")) {
      job.checkpoint();
      words += new StringTokenizer(line.asText()).countTokens();
    }
    job.log("counted " + words);
    return Map.of("words", words);
  }
}
