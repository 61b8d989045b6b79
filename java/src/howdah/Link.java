package howdah;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/** A conversation with one of Howdah's processes, in lines of JSON. */
public final class Link {
  private final BufferedReader in;
  private final OutputStream out;

  public Link(InputStream in, OutputStream out) {
    this.in = new BufferedReader(new InputStreamReader(in, UTF_8));
    this.out = out;
  }

  public JsonObject receive() throws IOException {
    String line = in.readLine();
    if (line == null) throw new EOFException("Howdah's side of the adapter has ended.");
    return JsonParser.parseString(line).getAsJsonObject();
  }

  public synchronized void send(JsonObject message) throws IOException {
    out.write((message + "\n").getBytes(UTF_8));
    out.flush();
  }

  /** Takes names and values in turn. */
  public static JsonObject object(Object... pairs) {
    JsonObject object = new JsonObject();
    for (int i = 0; i < pairs.length; i += 2) object.add((String) pairs[i], element(pairs[i + 1]));
    return object;
  }

  public static List<JsonObject> objects(JsonElement array) {
    List<JsonObject> objects = new ArrayList<>();
    for (JsonElement item : array.getAsJsonArray()) objects.add(item.getAsJsonObject());
    return objects;
  }

  private static JsonElement element(Object value) {
    if (value instanceof JsonElement element) return element;
    if (value instanceof Number number) return new JsonPrimitive(number);
    if (value instanceof Boolean flag) return new JsonPrimitive(flag);
    if (!(value instanceof Iterable<?> items)) return new JsonPrimitive(value.toString());
    JsonArray array = new JsonArray();
    for (Object item : items) array.add(element(item));
    return array;
  }
}
