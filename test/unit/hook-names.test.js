import { expect, test } from 'vitest';
import { stateNames } from '../../extension/content/components/react-hook-names.ts';

const OPEN = 'const [open, setOpen] = (0, import_react.useState)(false);';
const DRAFT = 'const [draft, dispatch] = React.useReducer(edit); useEffect(() => {});';

test.each([
  [OPEN + DRAFT, 2, ['open', 'draft']],
  [`${OPEN} useTheme(); ${DRAFT}`, 2, ['open', 'draft']],
  [`${OPEN} const [user] = useSession(); ${DRAFT}`, 4, ['open', '#2 in useSession', '#3 in useSession', 'draft']],
  [`useForm(); ${OPEN} useSession(); ${DRAFT}`, 4, ['#1', '#2', '#3', 'draft']],
  ['const [a, b] = r(0)', 1, ['#1']],
])('the states of %s', (source, count, names) => {
  expect(stateNames(source, count)).toEqual(names);
});
