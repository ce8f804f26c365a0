import { address, fromSite, type Phrase, quoted, say } from '../../shared/phrase.ts';
import { originOf, type TabSummary } from '../model/tab-info.ts';

export function tabLine({ id, title, url }: TabSummary, max = 1000): Phrase {
  return fromSite(
    originOf(url),
    say`tab ${id} ${quoted(title, { max: Math.min(200, max) })} ${address(url, { max, decoded: true })}`,
  );
}
