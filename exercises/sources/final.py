# %% [markdown]
# # Final exam
#
# This paper covers the whole course, with most weight on chapters 10 to 17, and takes two hours.
# Work alone, with a calculator and no notes. Round only at the end. The scenarios and their
# numbers are made up.

# %% tags=["grader"]
from autograder import secret_order, take
from coursekit.course import assignment_names

SEALED = True
CHAPTERS = [f"bank/{name}" for name in assignment_names()]


# A term's secret orders each pool. The midterm takes the first, and the final the second.
def calculation(chapter):
    return take(CHAPTERS[chapter - 1], secret_order(["q1", "q2", "q3"], f"sums {chapter}")[1])


def one_of(chapters, question):
    return take(CHAPTERS[secret_order(chapters, f"{question} of {chapters}")[1] - 1], question)


q1 = calculation(3)
q2 = calculation(5)
q3 = calculation(7)
q4 = calculation(8)
q5 = calculation(9)
q6 = calculation(10)
q7 = calculation(11)
q8 = calculation(12)
q9 = calculation(13)
q10 = calculation(14)
q11 = calculation(15)
q12 = calculation(16)
q13 = calculation(17)
q14 = one_of([1, 2, 3], "q4")
q15 = one_of([4, 5, 6], "q4")
q16 = one_of([10, 11, 12], "q4")
q17 = one_of([13, 14], "q4")
q18 = one_of([15, 16, 17], "q4")
q19 = one_of([6, 4, 5], "q5")
q20 = one_of([11, 10, 17], "q5")
q21 = one_of([13, 12, 14], "q5")
q22 = one_of([16, 15], "q5")
