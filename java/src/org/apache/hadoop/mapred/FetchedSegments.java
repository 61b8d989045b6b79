package org.apache.hadoop.mapred;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;

/** Stands in for Hadoop's shuffle. The TaskTracker has fetched the maps' output already, so this only merges it. */
public final class FetchedSegments<K, V> implements ShuffleConsumerPlugin<K, V> {
  private Context<K, V> context;
  private RawKeyValueIterator merged;

  @Override
  public void init(Context<K, V> context) {
    this.context = context;
  }

  @Override
  @SuppressWarnings("unchecked")
  public RawKeyValueIterator run() throws IOException {
    JobConf conf = context.getJobConf();
    FileSystem disk = FileSystem.getLocal(conf).getRaw();
    List<Merger.Segment<K, V>> segments = new ArrayList<>();
    for (JsonObject segment : ((Umbilical) context.getUmbilical()).segments) {
      Path path = new Path(segment.get("path").getAsString());
      long offset = segment.get("offset").getAsLong();
      long length = segment.get("length").getAsLong();
      segments.add(new Merger.Segment<>(conf, disk, path, offset, length, context.getCodec(), true));
      context.getShuffledMapsCounter().increment(1);
      context.getMergedMapOutputsCounter().increment(1);
      context.getReduceShuffleBytes().increment(length);
    }
    context.getCopyPhase().complete();
    context.getStatus().setPhase(TaskStatus.Phase.SORT);
    merged = Merger.merge(conf, disk, (Class<K>) conf.getMapOutputKeyClass(), (Class<V>) conf.getMapOutputValueClass(),
        context.getCodec(), segments, conf.getInt(MRJobConfig.IO_SORT_FACTOR, MRJobConfig.DEFAULT_IO_SORT_FACTOR),
        new Path("merge"), conf.getOutputKeyComparator(), context.getReporter(), false,
        context.getSpilledRecordsCounter(), null, null, TaskType.REDUCE);
    return merged;
  }

  @Override
  public void close() {
    try {
      merged.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
