package howdah;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;

/** The Howdah process through which this JVM reaches the JobTracker. It ends when its input does. */
final class Bridge {
  private static Bridge shared;

  private final Link link;
  private final AtomicInteger lastCall = new AtomicInteger();
  private final Map<Integer, CompletableFuture<JsonObject>> calls = new ConcurrentHashMap<>();
  /** Pushed at each change, so that Hadoop's polling never leaves this JVM. */
  private final Map<String, JsonObject> statuses = new ConcurrentHashMap<>();
  private volatile IOException ended;

  static synchronized Bridge shared(Configuration conf) throws IOException {
    if (shared == null || shared.ended != null) shared = new Bridge(conf);
    return shared;
  }

  private Bridge(Configuration conf) throws IOException {
    List<String> command = new ArrayList<>();
    for (JsonElement word : JsonParser.parseString(conf.getRaw("howdah.bridge.command")).getAsJsonArray()) {
      command.add(word.getAsString());
    }
    Process process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    link = new Link(process.getInputStream(), process.getOutputStream());
    Thread listener = new Thread(this::listen, "Howdah bridge");
    listener.setDaemon(true);
    listener.start();
  }

  JsonElement call(String method, JsonObject arguments) throws IOException, InterruptedException {
    int id = lastCall.incrementAndGet();
    CompletableFuture<JsonObject> pending = new CompletableFuture<>();
    calls.put(id, pending);
    try {
      if (ended != null) throw ended;
      link.send(Link.object("id", id, "method", method, "arguments", arguments));
      JsonObject reply = pending.get();
      if (reply.has("error")) throw new IOException(reply.get("error").getAsString());
      return reply.get("result");
    } catch (ExecutionException e) {
      throw new IOException(e.getCause().getMessage(), e.getCause());
    } finally {
      calls.remove(id);
    }
  }

  /** Null if there is no such job. */
  JsonObject status(String jobId) throws IOException, InterruptedException {
    if (ended != null || !statuses.containsKey(jobId)) call("watch", Link.object("jobId", jobId));
    return statuses.get(jobId);
  }

  private void listen() {
    try {
      for (;;) {
        JsonObject message = link.receive();
        if (message.has("status")) {
          JsonObject status = message.getAsJsonObject("status");
          statuses.put(status.get("id").getAsString(), status);
        } else if (message.has("unwatched")) {
          statuses.remove(message.get("unwatched").getAsString());
        } else {
          calls.getOrDefault(message.get("id").getAsInt(), new CompletableFuture<>()).complete(message);
        }
      }
    } catch (IOException | RuntimeException e) {
      ended = new IOException(e.getMessage(), e);
      for (CompletableFuture<JsonObject> pending : calls.values()) pending.completeExceptionally(e);
    }
  }
}
