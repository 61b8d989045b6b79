package howdah;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.FileSystemCounter;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormatCounter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormatCounter;

/** Howdah knows Hadoop's own counters by the names that are printed, and Java code knows them by their constants. */
public final class CounterNames {
  private static final List<Class<? extends Enum<?>>> BUILT_IN =
      List.of(TaskCounter.class, JobCounter.class, FileInputFormatCounter.class, FileOutputFormatCounter.class);

  private CounterNames() {}

  public static List<JsonObject> encode(Counters counters) {
    List<JsonObject> encoded = new ArrayList<>();
    for (CounterGroup group : counters) {
      boolean builtIn = isBuiltIn(group.getName());
      for (Counter counter : group) {
        encoded.add(Link.object(
            "group", builtIn ? group.getDisplayName().strip() : group.getName(),
            "name", builtIn ? counter.getDisplayName().strip() : counter.getName(),
            "long", Long.toString(counter.getValue())));
      }
    }
    return encoded;
  }

  static Counters decode(JsonElement encoded) {
    Counters known = new Counters();
    for (Class<? extends Enum<?>> type : BUILT_IN) {
      for (Enum<?> constant : type.getEnumConstants()) known.findCounter(constant);
    }
    String fileSystems = known.getGroup(FileSystemCounter.class.getName()).getDisplayName().strip();
    Counters counters = new Counters();
    for (JsonObject each : Link.objects(encoded)) {
      String group = each.get("group").getAsString();
      String name = each.get("name").getAsString();
      if (group.equals(fileSystems)) {
        for (FileSystemCounter constant : FileSystemCounter.values()) known.findCounter(name.split(":")[0], constant);
      }
      Counter counter = find(known, group, name, counters);
      if (counter != null) counter.increment(each.get(each.has("long") ? "long" : "value").getAsLong());
    }
    return counters;
  }

  /** Null for a counter that only Howdah has in one of Hadoop's groups, which take no others. */
  private static Counter find(Counters known, String group, String name, Counters in) {
    for (CounterGroup builtIn : known) {
      if (!builtIn.getDisplayName().strip().equals(group)) continue;
      for (Counter counter : builtIn) {
        if (counter.getDisplayName().strip().equals(name)) {
          return in.findCounter(builtIn.getName(), counter.getName());
        }
      }
      return null;
    }
    return in.findCounter(group, name);
  }

  private static boolean isBuiltIn(String group) {
    for (Class<?> type : BUILT_IN) if (type.getName().equals(group)) return true;
    return FileSystemCounter.class.getName().equals(group);
  }
}
