# %% [markdown]
# # Midterm
#
# This paper covers chapters 1 to 9, and takes 80 minutes. Work alone, with a calculator and no
# notes. Round only at the end. The scenarios and their numbers are made up.

# %% tags=["grader"]
from autograder import secret_order, take
from coursekit.course import assignment_names

SEALED = True
CHAPTERS = [f"bank/{name}" for name in assignment_names()]


# A term's secret orders each pool. The midterm takes the first, and the final the second.
def calculation(chapter):
    return take(CHAPTERS[chapter - 1], secret_order(["q1", "q2", "q3"], f"sums {chapter}")[0])


def one_of(chapters, question):
    return take(CHAPTERS[secret_order(chapters, f"{question} of {chapters}")[0] - 1], question)


q1 = calculation(1)
q2 = calculation(2)
q3 = calculation(3)
q4 = calculation(4)
q5 = calculation(5)
q6 = calculation(6)
q7 = calculation(7)
q8 = calculation(8)
q9 = calculation(9)
q10 = one_of([1, 2, 3], "q4")
q11 = one_of([4, 5, 6], "q4")
q12 = one_of([7, 8, 9], "q4")
q13 = one_of([2, 3, 1], "q5")
q14 = one_of([6, 4, 5], "q5")
q15 = one_of([9, 7, 8], "q5")
