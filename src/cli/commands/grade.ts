import type { CommandModule } from 'yargs';
import { GRADE_WORKER } from '../../grading/grade.js';
import type { Marks } from '../../session/task/marks.js';
import { checkOpponents, TASK_SEEDS, taskOf } from '../../session/task/play.js';
import { ClassFiles, type ClassFlags, printRows, withClassFiles } from '../trials/class-files.js';

export const gradeCommand: CommandModule<object, ClassFlags> = {
  command: 'grade <files..>',
  describe: 'Mark programs by the world’s task, on several seeds, and print CSV',
  builder: (parser) =>
    withClassFiles(parser, TASK_SEEDS).example(
      '$0 grade --world course/2-park.json homework > marks.csv',
      'A row for each program in the folder',
    ),
  async handler(given) {
    const files = new ClassFiles(given, TASK_SEEDS, taskOf);
    const { world, submissions } = files.plan;
    await checkOpponents(world);
    const marks = await files.play<Marks & { index: number }>(GRADE_WORKER, [...submissions.keys()]);
    const rows = marks
      .sort((a, b) => a.index - b.index)
      .map(({ index, seeds, passed, points, note }) => [
        submissions[index]?.name ?? '',
        seeds,
        passed,
        points,
        note,
      ]);
    printRows([['program', 'seeds', 'passed', 'points', 'note'], ...rows]);
  },
};
