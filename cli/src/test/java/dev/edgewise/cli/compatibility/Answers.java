package dev.edgewise.cli.compatibility;

import static dev.edgewise.cli.compatibility.Json.assertKeeps;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** What a node of the release answered, to hold against the same node after its upgrade. */
final class Answers {
  private final Api api;
  private final Map<String, JsonNode> documents = new LinkedHashMap<>();
  private final Map<String, String> texts = new LinkedHashMap<>();

  Answers(Api api) {
    this.api = api;
  }

  /** Notes an answer in JSON, without the named fields at any depth, which may change. */
  JsonNode note(String path, String... changing) throws IOException, InterruptedException {
    JsonNode answer = api.get(path);
    for (String field : changing) {
      answer.findParents(field).forEach(parent -> ((ObjectNode) parent).remove(field));
    }
    documents.put(path, answer);
    return answer;
  }

  void noteText(String path, String expected) throws IOException, InterruptedException {
    assertThat(api.text(path)).as(path).isEqualTo(expected);
    texts.put(path, expected);
  }

  /** Waits for the job's end, and notes it with its explanation. */
  void noteJob(String id, String finalState) throws IOException, InterruptedException {
    api.await(id, finalState);
    note("/v1/jobs/" + id);
    note("/v1/jobs/" + id + "/explain", "status");
  }

  void assertKept() throws IOException, InterruptedException {
    for (Map.Entry<String, JsonNode> noted : documents.entrySet()) {
      assertKeeps(noted.getKey(), noted.getValue(), api.get(noted.getKey()));
    }
    for (Map.Entry<String, String> noted : texts.entrySet()) {
      assertThat(api.text(noted.getKey())).as(noted.getKey()).isEqualTo(noted.getValue());
    }
  }
}
