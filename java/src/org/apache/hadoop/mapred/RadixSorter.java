package org.apache.hadoop.mapred;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.util.IndexedSortable;
import org.apache.hadoop.util.IndexedSorter;
import org.apache.hadoop.util.Progressable;
import org.apache.hadoop.util.QuickSort;

/**
 * Sorts a map's buffer by radix, if the job's comparator is one of Hadoop's that go by bytes. Hadoop's QuickSort, which
 * takes over otherwise, misses the cache at every comparison, and is most of a typical map's time.
 */
public final class RadixSorter implements IndexedSorter, JobConfigurable {
  // MapOutputBuffer keeps four ints for each record, in the same array as the records.
  private static final int META_INTS = 4, VALUE_START = 0, KEY_START = 1, PARTITION = 2;

  // An entry is a digit above a record's number. A digit is a partition, or else four bytes of a key above three bits
  // that say how many of those exist, or that more follow.
  private static final int NUMBER_BITS = 27, DIGIT_BYTES = 4, MORE = DIGIT_BYTES + 1;
  private static final int NUMBER_MASK = (1 << NUMBER_BITS) - 1;
  private static final int PASSES = 3, PASS_BITS = 12, BUCKETS = 1 << PASS_BITS;
  /** Keys that agree this far are left to the comparator, which bounds the recursion. */
  private static final int MAX_DEPTH_BYTES = 256;

  private Class<?> comparator;
  private byte[] buffer;
  private IntBuffer meta;
  private int first;
  private long[] entries = {};
  private long[] spare = {};
  private boolean isUnfinished;

  @Override
  public void configure(JobConf job) {
    comparator = job.getOutputKeyComparator().getClass();
  }

  @Override
  public void sort(IndexedSortable records, int from, int to) {
    sort(records, from, to, null);
  }

  @Override
  public void sort(IndexedSortable records, int from, int to, Progressable progress) {
    Runtime jvm = Runtime.getRuntime();
    int count = to - from;
    boolean goesByBytes = comparator == Text.Comparator.class || comparator == BytesWritable.Comparator.class;
    // Its two arrays must leave the job nearly all of its memory.
    boolean fits = 2L * Long.BYTES * count < jvm.maxMemory() / 10;
    isUnfinished = true;
    if (goesByBytes && fits && count > 1 && records instanceof MapTask.MapOutputBuffer<?, ?> output) {
      isUnfinished = false;
      buffer = output.kvbuffer;
      meta = ByteBuffer.wrap(buffer).order(ByteOrder.nativeOrder()).asIntBuffer();
      first = from;
      if (entries.length < count) {
        entries = new long[count + count / 16];
        spare = new long[entries.length];
      }
      for (int number = 0; number < count; number++) entries[number] = number;
      sortRange(0, count, -DIGIT_BYTES);
      if (!isUnfinished) permute(records, count);
    }
    if (isUnfinished) new QuickSort().sort(records, from, to, progress);
  }

  /** The entries' keys agree in their first `depth` bytes. Before the first byte comes the partition. */
  private void sortRange(int from, int to, int depth) {
    isUnfinished |= depth > MAX_DEPTH_BYTES;
    if (isUnfinished) return;
    boolean isSorted = true;
    for (int i = from; i < to; i++) {
      int number = (int) entries[i] & NUMBER_MASK;
      entries[i] = digit(number, depth) << NUMBER_BITS | number;
      isSorted &= i == from || entries[i - 1] < entries[i];
    }
    if (!isSorted && to - from < BUCKETS) Arrays.sort(entries, from, to);
    else if (!isSorted) sortByDigit(from, to);

    for (int start = from, end; start < to; start = end) {
      long digit = entries[start] >>> NUMBER_BITS;
      end = start + 1;
      while (end < to && entries[end] >>> NUMBER_BITS == digit) end++;
      if (end - start > 1 && (depth < 0 || (digit & 7) == MORE)) sortRange(start, end, depth + DIGIT_BYTES);
    }
  }

  private long digit(int number, int depth) {
    int at = (first + number) % (meta.capacity() / META_INTS) * META_INTS;
    if (depth < 0) return meta.get(at + PARTITION);
    int key = meta.get(at + KEY_START);
    int header = comparator == Text.Comparator.class ? WritableUtils.decodeVIntSize(buffer[key]) : Integer.BYTES;
    int start = key + header + depth;
    int left = meta.get(at + VALUE_START) - start;
    long bytes = 0;
    for (int i = 0; i < DIGIT_BYTES; i++) bytes = bytes << 8 | (i < left ? buffer[start + i] & 0xff : 0);
    return bytes << 3 | Math.min(left, MORE);
  }

  private void sortByDigit(int from, int to) {
    for (int shift = NUMBER_BITS; shift < NUMBER_BITS + PASSES * PASS_BITS; shift += PASS_BITS) {
      int[] places = new int[BUCKETS + 1];
      for (int i = from; i < to; i++) places[bucket(entries[i], shift) + 1]++;
      for (int bucket = 1; bucket < BUCKETS; bucket++) places[bucket] += places[bucket - 1];
      for (int i = from; i < to; i++) spare[from + places[bucket(entries[i], shift)]++] = entries[i];
      System.arraycopy(spare, from, entries, from, to - from);
    }
  }

  private static int bucket(long entry, int shift) {
    return (int) (entry >>> shift) & (BUCKETS - 1);
  }

  /** Moves each record to its entry's place, one cycle at a time. */
  private void permute(IndexedSortable records, int count) {
    for (int start = 0; start < count; start++) {
      for (int place = start, source; entries[place] >= 0; place = source) {
        source = (int) entries[place] & NUMBER_MASK;
        entries[place] = -1;
        if (source != start) records.swap(first + place, first + source);
      }
    }
  }
}
