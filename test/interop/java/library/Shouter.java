import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.*;

/** Comes by -libjars. It is a mapper too, for Streaming. */
public class Shouter extends MapReduceBase implements Mapper<Object, Text, Text, Text> {
  public static String shout(String text) {
    return text.toUpperCase();
  }

  public void map(Object key, Text line, OutputCollector<Text, Text> out, Reporter reporter) throws IOException {
    out.collect(new Text(shout(line.toString())), new Text("1"));
  }
}
